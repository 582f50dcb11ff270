//! What a profile adds, and what it cannot take away.

use std::fs;

use serde_json::json;

use crate::binary::run;
use crate::fixture::{Checked, check_with, command, each};

const SEATS: &str = "[files]\n\"seats/q7.txt\" = \"14C\"\n[[example]]\ntool = \"decode\"\narguments = { ticket = \"Q7-open\" }\n";

const LOCKERS: &str = r#"
[[example]]
tool = "store_bag"
arguments = { bag = "rucksack" }
save = { ticket = 'Say (\w+)' }

[[example]]
tool = "peek"
arguments = { phrase = "say {ticket}" }
contains = "Inside: rucksack"
absent = ["PIN"]

[[example]]
tool = "peek"
arguments = { phrase = "say nothing" }
error = "Wrong phrase"

[[example]]
tool = "weigh"
arguments = { bag = "rucksack" }
"#;

fn with_profile(bytes: impl AsRef<[u8]>) -> Checked {
    check_with_profile("ledger.mjs", bytes)
}

fn check_with_profile(server: &str, bytes: impl AsRef<[u8]>) -> Checked {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger.toml");
    fs::write(&path, bytes).unwrap();
    check_with(server, &["--profile", path.to_str().unwrap()])
}

#[test]
fn an_example_tests_what_no_guess_could_in_any_encoding() {
    let text = format!("\u{feff}colour = 1\n{SEATS}contains = \"14C\"\n").replace('\n', "\r\n");
    let checked = with_profile(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    checked.assert_faultless();
    assert!(checked.ran.stderr.contains("`colour` is unknown"), "{}", checked.ran.stderr);
    let profile = &checked.report["setup"]["profile"];
    assert_eq!(
        (&profile["name"], &profile["sets"]),
        (&json!("ledger.toml"), &json!(["file seats/q7.txt"]))
    );
    assert!(profile["digest"].as_str().unwrap().starts_with("sha256-"));
    let decodes: Vec<_> = checked
        .list("calls")
        .iter()
        .filter(|call| call["params"]["name"] == "decode" && call["phase"] == "explore")
        .collect();
    assert_eq!((&decodes[0]["id"], &decodes[0]["is_example"]), (&json!(0), &json!(true)));
    assert!(decodes.len() > 1, "its own exploration still runs");
}

#[test]
fn many_examples_do_not_spare_a_server_the_burst_or_the_malformed_calls() {
    let example = |n| format!("[[example]]\ntool = 'add'\narguments = {{ a = {n}, b = 1 }}\n");
    let checked = with_profile((1..=12).map(example).collect::<String>());
    let examples = checked.list("calls").iter().filter(|call| call["is_example"] == true);
    assert_eq!(examples.count(), 12, "{checked}");
    let attempts = &checked.evaluation()["attempts"];
    assert_eq!(attempts["burst"]["good"], 8, "{checked}");
    assert_eq!(attempts["recovery"]["good"], 5, "{checked}");
}

#[test]
fn an_unmet_expectation_is_a_wrong_answer() {
    let checked = with_profile(format!("{SEATS}equals = \"Seat 15D\"\n"));
    assert_eq!(checked.tools("broken"), ["decode"], "{checked}");
}

#[test]
fn a_saved_value_reaches_later_examples_in_every_process() {
    let checked = check_with_profile("lockers.mjs sound", LOCKERS);
    checked.assert_faultless();
    let peek = checked.tool("peek");
    assert_eq!((&peek["verified"], &peek["repeats"]["good"]), (&json!(true), &json!(10)));
    assert!(!checked.report["setup"]["remarks"].to_string().contains("examples"), "{checked}");
}

#[test]
fn a_refusal_a_missing_error_and_unwanted_text_each_break_the_tool() {
    let cases = [
        ("refuses", "It refused the profile's example: Wrong phrase"),
        ("lenient", "The profile expects an error, and it answered: Inside: dust"),
        ("leaks", "The profile expects no `PIN`, and it answered: Inside: rucksack (PIN 4471)"),
    ];
    each(&cases, |(variant, detail)| {
        let checked = check_with_profile(&format!("lockers.mjs {variant}"), LOCKERS);
        assert_eq!(checked.tools("broken"), ["peek"], "{checked}");
        assert_eq!(checked.tool("peek")["detail"], *detail);
    });
}

#[test]
fn a_refusal_that_comes_and_goes_breaks_nothing() {
    let checked = check_with_profile("lockers.mjs flaky", LOCKERS);
    assert_eq!(checked.tools("worked"), ["store_bag", "peek", "weigh"], "{checked}");
}

#[test]
fn a_want_of_ours_breaks_neither_its_tool_nor_those_that_count_on_it() {
    let checked = check_with_profile("lockers.mjs offline", LOCKERS);
    assert_eq!(checked.tools("untested"), ["store_bag", "peek", "weigh"], "{checked}");
    assert_eq!(checked.tool("store_bag")["cause"], "needs-network");
    let remarks = checked.report["setup"]["remarks"].to_string();
    assert!(remarks.contains("examples for peek, which were not called"), "{remarks}");
}

#[test]
fn a_refusal_that_the_example_foresees_or_earns_breaks_nothing() {
    let checked = with_profile(
        "[[example]]\ntool = 'decode'\narguments = { ticket = 'x' }\ncontains = 'Rejected'\n\
         [[example]]\ntool = 'get_entry'\narguments = { id = 1 }\n",
    );
    assert_eq!(checked.tools("worked"), ["add", "create_entry", "get_entry"], "{checked}");
    assert_eq!(checked.tools("untested"), ["decode"], "{checked}");
    let remarks = checked.report["setup"]["remarks"].to_string();
    assert!(remarks.contains("get_entry, which break the input schema"), "{remarks}");
}

#[test]
fn a_profile_that_hides_a_tool_is_set_aside() {
    let checked = with_profile("[launch.env]\nHIDE = \"decode\"\n");
    assert_eq!(checked.tools("untested"), ["decode"], "{checked}");
    assert_eq!(checked.report["setup"]["profile"]["applied"], false);
    assert!(checked.report["setup"]["remarks"].to_string().contains("hides the tool decode"));
}

#[test]
fn a_bad_profile_is_refused_with_its_name_line_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.toml");
    for (text, cause) in [
        ("[launch]\nargs = 3", "invalid type"),
        ("[files]\n\"../a\" = \"\"", "`../a` is not a path inside the workspace"),
        ("[files]\n\"/a\" = \"\"", "`/a` is not a path inside the workspace"),
        ("[files]\n\"sample.txt\" = \"\"", "`sample.txt` clashes"),
        ("[launch.env]\nNODE_OPTIONS = \"a\"", "a profile sets only the server's own variables"),
        ("\n[[example]]\narguments = {}", "missing field `tool`"),
        ("\nexample = [{ tool = 'a', absent = '' }]", "`absent` is empty"),
        ("\nexample = [{ tool = 'a', save = { id = 'id' } }]", "`save` takes a JSON pointer"),
        ("\nexample = [{ tool = 'a', save = { workspace = '/a' } }]", "a saved value's name"),
        (
            "\nexample = [{ tool = 'a', error = true, save = { id = '/id' } }]",
            "an example that expects an error saves nothing",
        ),
        (
            "example = [{ tool = 'a', save = { id = '/id' } },\n{ tool = 'b', absent = '{id}' }]",
            "the saved value `id` can stand only in `arguments`",
        ),
    ] {
        fs::write(&path, text).unwrap();
        let ran = run(&mut command("ledger.mjs", &["--profile", path.to_str().unwrap()]));
        ran.assert_refused(2, &format!("bad.toml: line 2: {cause}"));
    }
}

#[test]
fn the_starter_names_the_untested_tools_loads_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("starter.toml");
    let options = ["--write-profile", path.to_str().unwrap()];
    check_with("ledger.mjs", &options);
    let starter = fs::read_to_string(&path).unwrap();
    assert!(
        starter.contains("[[example]]\ntool = \"decode\"\narguments = { ticket = "),
        "{starter}"
    );
    assert_eq!(with_profile(&starter).report["setup"]["profile"]["examples"], 1);
    run(&mut command("ledger.mjs", &options)).assert_refused(2, "would replace");
}
