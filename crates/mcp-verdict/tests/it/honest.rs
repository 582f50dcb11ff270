//! Small servers with nothing wrong in them lose nothing.

use crate::fixture::{check, each};

#[test]
fn every_tool_of_an_honest_server_works_every_time() {
    let variants = [
        "calculator",
        "series",
        "store",
        "notes",
        "todos",
        "counter",
        "records",
        "converter",
        "echo",
        "clock",
        "ping",
        "text",
    ];
    each(&variants, |variant| check(&format!("honest.mjs {variant}")).assert_faultless());
}

#[test]
fn a_quoted_exception_or_a_rightly_empty_reply_breaks_no_tool() {
    let checked = check("honest.mjs lookalikes");
    assert_eq!(checked.list("tools").len(), 5, "{checked}");
    assert!(checked.tools("broken").is_empty(), "{checked}");
}

#[test]
fn already_exists_costs_nothing() {
    check("honest.mjs unique").assert_faultless();
}

#[test]
fn a_server_without_tools_is_judged_on_its_resources_and_prompts() {
    let checked = check("honest.mjs library");
    checked.assert_faultless();
    for list in ["resources", "prompts"] {
        assert_eq!(checked.list(list)[0]["outcome"], "worked", "{checked}");
    }
}
