use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::Surroundings;
use super::plan::Plan;
use super::tests::{SAMPLES, sample};
use crate::config::{Server, parse};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) }
}

fn plans(name: &str, text: &str) -> Vec<Plan> {
    let entries = parse(name, text).unwrap_or_default();
    entries.iter().map(|entry| Plan::of(entry, Path::new(name), &Surroundings::default())).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_three_syntaxes_give_back_what_was_written(
        name in "\\PC{1,12}",
        args in prop::collection::vec("\\PC{0,12}", 0..4),
    ) {
        let document = json!({"mcp_servers": {&name: {"command": "a", "args": args}}});
        let yaml = format!("mcp_servers:\n  {}:\n    command: a\n    args: {}", json!(name), json!(args));
        let toml = toml::to_string(&document).unwrap();
        for (file, text) in [("a.json", document.to_string()), ("a.yaml", yaml), ("a.toml", toml)] {
            let entry = parse(file, &text).unwrap().remove(0);
            let Ok(Server::Command(command)) = entry.server else { panic!("{text}") };
            prop_assert_eq!((&entry.name, &command.words[1..]), (&name, &args[..]));
        }
    }

    #[test]
    fn a_damaged_sample_is_read_or_refused_at_a_line_that_it_has(
        name in select(SAMPLES.map(|(name, ..)| name).to_vec()),
        at: Index,
        cut in 0..12_usize,
        insert in "[\\[\\]{}\",:'$%#*&\\\\ \n\u{0}é-]{0,3}",
    ) {
        let mut text = sample(name);
        let start = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(start..text.floor_char_boundary(start + cut), &insert);
        match parse(name, &text) {
            Ok(entries) => prop_assert_eq!(plans(name, &text).len(), entries.len()),
            Err(verdict_report::ReadProblem::Syntax { line, cause, .. }) => {
                prop_assert!(line <= text.lines().count() + 1 && !cause.contains("private"), "{cause}");
            }
            Err(other) => panic!("{other}"),
        }
    }

    #[test]
    fn a_secret_reaches_neither_the_server_nor_the_listing(
        secret in "[a-z/+=_-]{0,3}[A-Z]{4}[0-9]{4}[A-Za-z0-9]{8,20}",
        start in select(vec!["npx a", "uvx a", "node a.js", "a", "cmd /c npx a", "env python3 -m a"]),
        form in select(vec!["--token @", "--api-key=@", "KEY=@", "https://u:@@h/x", "'Bearer @'", "--header 'X-Api-Key: @'"]),
    ) {
        let line = format!("{start} {}", form.replacen('@', &secret, 1));
        let config = json!({"servers": {"a": {"command": line, "env": {"PASSWORD": secret}}}});
        let Plan { target, job, .. } = plans("a.json", &config.to_string()).remove(0);
        let everything = format!("{target:?} {:?}", job.unwrap());
        prop_assert!(!everything.contains(&secret), "{everything}");
    }
}
