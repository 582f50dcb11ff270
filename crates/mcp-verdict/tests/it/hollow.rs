//! A server that does no work is never praised, and one that wants a key is not graded.

use crate::fixture::{check, each};

fn assert_never_praised(variants: &[&str]) {
    each(variants, |variant| {
        let checked = check(&format!("hollow.mjs {variant}"));
        assert!(checked.tools("worked").is_empty(), "{checked}");
        if checked.evaluation()["functional"] != "fail" {
            checked.assert_ungraded("too-little-tested");
        }
    });
}

#[test]
fn errors_are_no_work_however_they_are_sent() {
    assert_never_praised(&["marked", "rpc", "prefixed", "json", "status", "stub"]);
}

#[test]
fn errors_are_no_work_however_they_are_worded() {
    assert_never_praised(&[
        "prose",
        "bland",
        "maintenance",
        "oops",
        "chinese",
        "german",
        "finnish",
    ]);
}

#[test]
fn canned_and_empty_replies_are_no_work() {
    assert_never_praised(&[
        "ok", "done", "stamped", "parrot", "lorem", "blank", "nothing", "null", "list",
    ]);
}

#[test]
fn a_single_tool_cannot_hide_for_want_of_others_to_compare_it_with() {
    assert_never_praised(&["maintenance alone", "done alone", "stamped alone"]);
}

#[test]
fn a_server_that_wants_a_key_gets_no_grade() {
    each(&["exits", "throws", "refuses", "unlisted", "errors", "asks", "dies"], |variant| {
        let checked = check(&format!("keyed.mjs {variant}"));
        checked.assert_ungraded("needs-credentials");
        assert!(checked.tools("broken").is_empty(), "{checked}");
    });
}

#[test]
fn the_main_cause_is_what_most_tools_lack() {
    check("hollow.mjs browserless").assert_ungraded("needs-program");
}

#[test]
fn help_advice_and_changing_nothing_are_neither_work_nor_faults() {
    let checked = check("idle.mjs idle");
    assert_eq!(checked.tools("untested").len(), 6, "{checked}");
    assert_eq!(checked.tool("render_page")["cause"], "needs-program");
    assert!(checked.tool("storage")["detail"].to_string().contains("Available commands"));
}

#[test]
fn the_same_words_are_work_for_a_tool_that_is_there_to_say_them() {
    let checked = check("idle.mjs helpful");
    checked.assert_faultless();
    assert!(checked.list("notes").is_empty(), "{checked}");
}

#[test]
fn a_tool_that_throws_until_it_gets_arguments_that_it_does_not_list_is_broken() {
    let checked = check("idle.mjs unlisted");
    assert_eq!(checked.tools("broken"), ["read_text", "shout"], "{checked}");
    assert_eq!(checked.tool("shout")["cause"], "undeclared-arguments");
}
