//! Each oracle catches an ordinary bug on the right tool, and lets a sound lookalike be.

use crate::fixture::{check, each};

/// Each case is a variant, the one tool that it breaks, and words of the reason.
#[track_caller]
fn catches(server: &str, cases: &[(&str, &str, &str)]) {
    each(cases, |(variant, tool, reason)| {
        let checked = check(&format!("{server} {variant}"));
        assert_eq!(checked.tools("broken"), [*tool], "{checked}");
        assert!(checked.tool(tool)["detail"].as_str().unwrap().contains(reason), "{checked}");
    });
}

#[track_caller]
fn lets_be(server: &str, variants: &[&str]) {
    each(variants, |variant| {
        let checked = check(&format!("{server} {variant}"));
        assert_eq!(checked.tools("worked").len(), checked.list("tools").len(), "{checked}");
    });
}

#[test]
fn every_tool_of_a_sound_server_is_verified() {
    each(&["notes.mjs", "folder.mjs", "computing.mjs", "sheet.py"], |server| {
        let checked = check(server);
        assert!(checked.list("tools").iter().all(|tool| tool["verified"] == true), "{checked}");
    });
}

#[test]
fn what_was_written_must_read_back() {
    catches(
        "notes.mjs",
        &[
            ("cut", "create_note", "then returned"),
            ("dollars", "create_note", "or $ for tea"),
            ("lowercase", "create_note", "mixed"),
            ("drops-field", "create_note", "blank"),
            ("first-tag", "create_note", "only the first"),
            ("no-write", "add_labels", "no file held it"),
            ("first-only", "add_labels", "3 things in one call"),
            ("lost-update", "create_note", "at once"),
            ("not-idempotent", "add_labels", "idempotent"),
            ("refuses-late", "create_note", "It refused"),
            ("forgetful", "create_note", "after a restart"),
        ],
    );
}

#[test]
fn a_change_must_reach_its_thing_and_no_other() {
    catches(
        "notes.mjs",
        &[
            ("no-update", "update_note", "old value"),
            ("updates-all", "update_note", "another thing"),
            ("wipes-field", "update_note", "lost its `title`"),
            ("same-priority", "update_note", "`priority`"),
            ("no-delete", "delete_note", "still returned it"),
            ("deletes-all", "delete_note", "another thing"),
        ],
    );
}

#[test]
fn a_reader_must_follow_its_arguments_and_the_store() {
    catches(
        "notes.mjs",
        &[
            ("stale", "list_labels", "stayed the same"),
            ("stale-note", "get_note", "the same earlier one"),
            ("first-getter", "get_notes_by_id", "it returned one"),
            ("bad-count", "count_notes", "from 1 to 1"),
            ("finds-all", "search_notes", "without that word"),
            ("finds-none", "search_notes", "found nothing"),
            ("no-filter", "list_notes", "`priority`"),
            ("late-for-early", "list_notes", "`due_before`"),
            ("no-limit", "list_notes", "`limit`"),
            ("no-offset", "list_notes", "`offset`"),
            ("no-order", "list_notes", "`order`"),
            ("short-page", "list_notes", "`limit`"),
            ("no-cursor", "browse_notes", "first page again"),
            ("skipping-cursor", "browse_notes", "in pages of 2"),
            ("bad-option", "list_notes", "`verbose`"),
        ],
    );
}

#[test]
fn a_sound_store_may_be_late_soft_tidy_or_fuzzy() {
    lets_be(
        "notes.mjs",
        &["eventual", "soft", "normalised", "fuzzy", "unique", "cursor", "getter"],
    );
    let checked = check("notes.mjs subset");
    assert!(checked.tools("broken").is_empty(), "{checked}");
}

#[test]
fn tools_for_files_are_held_to_the_workspace() {
    catches(
        "folder.mjs",
        &[
            ("swaps-ends", "read_file", "`head`"),
            ("cut", "write_file", "holds"),
            ("dollars", "edit_file", "holds"),
            ("wet-run", "edit_file", "`dryRun`"),
            ("copies", "move_file", "still there"),
            ("loses-entry", "list_directory", "listed 3"),
            ("finds-all", "search_files", "does not match"),
            ("stale-size", "get_file_info", "bytes"),
            ("cut-message", "git_commit", "git recorded"),
            ("shows-head", "git_show", "different commits"),
        ],
    );
    lets_be("folder.mjs", &["numbered", "newline", "patterns", "blocks"]);
}

#[test]
fn computations_are_held_to_known_answers() {
    catches(
        "computing.mjs",
        &[
            ("always-utc", "get_current_time", "minutes apart"),
            ("swaps-zones", "convert_time", "06:45"),
            ("swaps-units", "convert_length", "59.55"),
            ("latin", "md5", "the right answer"),
            ("sorts-as-text", "median", "6.5"),
            ("lossy", "wire_encode", "back into"),
            ("loses-row", "run_query", "3 rows"),
        ],
    );
    lets_be("computing.mjs", &["twelve-hours", "salted", "rounds"]);
}

#[test]
fn a_document_must_hold_all_that_it_was_given() {
    catches(
        "document.mjs",
        &[("cut", "write_document", "then held"), ("first-only", "write_document", "first of")],
    );
    lets_be("document.mjs", &["split-runs"]);
}

#[test]
fn a_spreadsheet_tool_must_keep_to_its_cells() {
    catches(
        "sheet.py",
        &[
            ("whole-sheet", "read_range", "from another row"),
            ("one-off", "write_range", "K21:L22"),
            ("clears-all", "clear_range", "gone from"),
            ("next-row", "delete_rows", "still held"),
        ],
    );
    lets_be("sheet.py", &["from-zero"]);
}

#[test]
fn a_getter_must_return_the_entry_that_was_named() {
    catches("gallery.mjs", &[("always-first", "get_style", "the same entry for both")]);
    lets_be("gallery.mjs", &["shared-page"]);
    assert_eq!(check("gallery.mjs blank").tool("draw_chart")["verified"], false);
    let checked = check("gallery.mjs");
    assert!(
        ["get_style", "draw_chart"].iter().all(|name| checked.tool(name)["verified"] == true),
        "{checked}"
    );
}
