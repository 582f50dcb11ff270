//! A defect is put on the tool that has it, and on no other.

use crate::fixture::{check_with, each};

/// Each case is a variant, its broken tool and the cause.
fn assert_blamed(options: &[&str], cases: &[(&str, &str, &str)]) {
    each(cases, |(variant, tool, cause)| {
        let checked = check_with(&format!("faulty.mjs {variant}"), options);
        assert_eq!(checked.tools("broken"), [*tool], "{checked}");
        assert_eq!(checked.tool(tool)["cause"], *cause, "{checked}");
        assert!(checked.tool(tool)["calls"][0].is_u64(), "{checked}");
        for sound in ["multiply", "shout", "greet"] {
            assert_eq!(checked.tool(sound)["outcome"], "worked", "{checked}");
        }
        assert_eq!(checked.evaluation()["functional"], "partial", "{checked}");
        assert_eq!(checked.evaluation()["reliability"], 100.0, "{checked}");
    });
}

#[test]
fn a_crash_at_once_on_the_next_call_or_after_a_delay() {
    let variants = ["later", "soon", "next", "exits", "killed"];
    assert_blamed(&[], &variants.map(|variant| (variant, "render_report", "crashed")));
}

#[test]
fn a_crash_that_the_very_first_or_last_call_sets_up() {
    assert_blamed(&[], &[("first", "open_session", "crashed"), ("last", "reset_all", "crashed")]);
}

#[test]
fn a_hang_of_one_call_or_of_the_whole_server() {
    let cases = ["silent", "frozen"].map(|variant| (variant, "render_report", "hung"));
    assert_blamed(&["--call-timeout", "2s"], &cases);
}

#[test]
fn a_wrong_answer_or_a_lost_write() {
    assert_blamed(
        &[],
        &[
            ("sum", "add", "wrong-answer"),
            ("glued", "sum_numbers", "wrong-answer"),
            ("reverse", "reverse_text", "wrong-answer"),
            ("cut", "echo", "wrong-answer"),
            ("truncates", "set_value", "wrong-answer"),
            ("damages", "write_file", "wrong-answer"),
            ("missorts", "sort_numbers", "wrong-answer"),
            ("blanks", "create_note", "wrong-answer"),
            ("unnumbered", "create_note", "missing-effect"),
            ("unlisted", "add_task", "missing-effect"),
            ("forgets", "set_value", "missing-effect"),
            ("unwritten", "write_file", "missing-effect"),
            ("loses", "add_note", "missing-effect"),
            ("unfiled", "create_user", "missing-effect"),
        ],
    );
}

#[test]
fn an_exception_or_a_broken_contract() {
    let cases = [
        ("exception", "internal-error"),
        ("regardless", "internal-error"),
        ("reference", "internal-error"),
        ("traceback", "internal-error"),
        ("schema", "breaks-output-schema"),
        ("unstructured", "breaks-output-schema"),
        ("shapeless", "invalid-result"),
        ("textless", "invalid-result"),
        ("prefixed", "invalid-result"),
        ("undeclared", "undeclared-arguments"),
    ];
    assert_blamed(&[], &cases.map(|(variant, cause)| (variant, "render_report", cause)));
}
