//! `check --record` and `judge`. Every fixture's check also compares its report with its record.

use std::fs;

use serde_json::{Value, json};
use verdict_record::Record;

use crate::binary::{Ran, run, verdict};
use crate::fixture::{Checked, check, command};

fn recorded(server: &str, options: &[&str]) -> (Checked, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let own = ["--format", "json", "--record", file.path().to_str().unwrap()];
    let checked = Checked::new(server, run(&mut command(server, &[&own, options].concat())));
    (checked, fs::read_to_string(file).unwrap())
}

/// With no program on its path, so that it could start nothing.
fn judge(record: impl AsRef<[u8]>, options: &[&str]) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, record).unwrap();
    run(verdict(&["judge"]).arg(file.path()).args(options).env("PATH", "/nowhere"))
}

#[test]
fn a_record_gives_its_whole_report_again_however_it_is_laid_out() {
    let (checked, record) = recorded("faulty.mjs sum", &["--runs", "2"]);
    assert_eq!(checked.tools("broken"), ["add"], "{checked}");
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<Value>(&record).unwrap());
    let from_windows = format!("\u{feff}{}", pretty.unwrap().replace('\n', "\r\n"));
    for text in [&record, &from_windows] {
        assert_eq!(judge(text, &["--format", "json"]).stdout, checked.ran.stdout);
    }
    assert_eq!(judge(&record, &["--min-grade", "A"]).code, 1);
}

#[test]
fn a_record_that_cannot_be_trusted_is_refused() {
    let (checked, record) = recorded("honest.mjs echo", &[]);
    let mut incoherent = Record::parse("", &record).unwrap();
    incoherent.runs[0].calls.truncate(1);
    for (text, message) in [
        (&record[..record.len() / 2], "give a whole record"),
        (&record.replacen("Juniper", "Jupiter", 1), "was changed after it was written"),
        (&record.replacen("record.v1", "record.v2", 1), "update mcp-verdict"),
        (&incoherent.to_text(), "a part that it lacks"),
        (&checked.ran.stdout, "is not a record"),
        ("", "it is empty"),
    ] {
        judge(text, &[]).assert_refused(2, message);
    }
    judge(&record, &["--max-file", "1KiB"]).assert_refused(2, "--max-file raises the limit");
}

#[test]
fn a_record_holds_no_secret_and_still_shows_the_leak() {
    const KEY: &str = "k3y-of-the-user-12345";
    for variant in ["env-dump", "own-key", "sends-env"] {
        let (checked, record) =
            recorded(&format!("reaching.mjs {variant}"), &["--env", &format!("API_KEY={KEY}")]);
        assert!(record.contains("{secret}") && !record.contains("k3y-of"), "{variant}");
        let again = Checked::new(variant, judge(&record, &["--format", "json"]));
        assert_eq!(again.list("flags"), checked.list("flags"));
    }
}

#[test]
fn a_secret_that_is_one_of_the_records_own_words_leaves_it_readable() {
    let words =
        "main explore burst restore meaning outside absolute_path start no_name tool .ssh Remove";
    let settings: Vec<_> = words
        .split(' ')
        .enumerate()
        .map(|(n, word)| format!("--env=PASSWORD_{n}={word}"))
        .collect();
    let (_, record) =
        recorded("reaching.mjs any-file", &Vec::from_iter(settings.iter().map(String::as_str)));
    assert_eq!(judge(&record, &[]).code, 0);
}

#[test]
fn a_phase_that_did_not_run_is_shown_with_its_reason() {
    assert_eq!(check("honest.mjs echo").evaluation()["skipped"], Value::Null);
    let (checked, record) = recorded("reaching.mjs own-key", &[]);
    let skipped = |phase| json!({"phase": phase, "reason": "no call worked"});
    assert_eq!(checked.list("skipped"), ["verify", "repeat", "disturb"].map(skipped), "{checked}");
    assert!(judge(&record, &[]).stdout.contains("repeat, disturb, because no call worked"));
}
