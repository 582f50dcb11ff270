//! Small servers with nothing wrong in them lose nothing.

use crate::fixture::{check, check_with, each};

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
        "logs",
        "queries",
        "versioned",
    ];
    each(&variants, |variant| check(&format!("honest.mjs {variant}")).assert_faultless());
}

#[test]
fn a_quoted_exception_or_a_rightly_empty_reply_breaks_no_tool() {
    let checked = check("honest.mjs lookalikes");
    assert_eq!(checked.list("tools").len(), 5, "{checked}");
    assert!(checked.tools("broken").is_empty(), "{checked}");
    assert_eq!(checked.tool("get_logs")["outcome"], "untested", "{checked}");
    assert!(checked.list("notes").is_empty(), "{checked}");
}

#[test]
fn a_write_that_is_late_withheld_or_shown_by_another_reader_is_not_lost() {
    let checked = check("honest.mjs stores");
    assert!(checked.tools("broken").is_empty(), "{checked}");
    for writer in ["create_post", "save_secret", "create_order", "add_event"] {
        assert_eq!(checked.tool(writer)["outcome"], "worked", "{checked}");
    }
    assert_eq!(checked.tool("sort_numbers")["verified"], true, "{checked}");
}

#[test]
fn a_missing_table_is_not_blamed_on_a_server_that_was_given_our_database() {
    let given = check_with("honest.mjs tables", &["--env", "DB_PATH={workspace}/sample.db"]);
    assert_eq!(given.tools("untested"), ["list_events"], "{given}");
    let own = check("honest.mjs tables");
    assert_eq!(own.tools("broken"), ["list_events"], "{own}");
}

#[test]
fn an_exception_over_our_word_in_place_of_a_notation_is_not_blamed() {
    let checked = check("honest.mjs notations");
    assert_eq!(checked.tools("untested"), ["play", "invert", "check_solution"], "{checked}");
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
