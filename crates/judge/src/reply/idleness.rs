//! Replies that neither do a tool's job nor claim to. They earn no praise and no blame.

use serde_json::Value;
use verdict_record::Kind;
use verdict_text::{Words, leaves, start_of, strings};

use super::wording::without_own_words;
use crate::data;
use crate::model::{Callable, Role};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Idleness {
    /// Usage text, or a list of commands.
    Help,
    /// Advice to install or upgrade something.
    Install,
    /// It was already done, or nothing was changed.
    Unchanged,
}

pub(super) fn idleness(tool: &Callable, arguments: &Value, text: &str) -> Option<Idleness> {
    let document = serde_json::from_str::<Value>(text).unwrap_or_default();
    let prose = start_of(sole_text(&document).unwrap_or(text).trim(), 1000);
    let prose = without_own_words(arguments, prose).to_lowercase();
    match () {
        () if tool.kind != Kind::Tool => None,
        () if is_help(&document, &prose) && !gives_help(tool, &prose) => Some(Idleness::Help),
        () if advises_an_install(tool, &document, &prose) => Some(Idleness::Install),
        () if is_already_done(tool, &document, &prose)
            || changed_no_rows(tool, arguments, text) =>
        {
            Some(Idleness::Unchanged)
        }
        () => None,
    }
}

/// True for usage text from a tool that is there to give it.
pub(super) fn is_help_as_asked(tool: &Callable, text: &str) -> bool {
    let prose = start_of(text.trim(), 1000).to_lowercase();
    data::HELP_OPENING.is_match(&prose) && gives_help(tool, &prose)
}

/// The text of a document that only wraps one.
fn sole_text(document: &Value) -> Option<&str> {
    let Some(map) = document.as_object() else { return document.as_str() };
    let mut held = map.iter().filter(|(key, _)| !Words::of(key).any(data::BOOKKEEPING_KEYS));
    let (key, value) = held.next().filter(|_| held.next().is_none())?;
    value.as_str().filter(|_| data::WRAPPER_KEYS.contains(&key.as_str()))
}

fn is_help(document: &Value, prose: &str) -> bool {
    let keys = || document.as_object().into_iter().flatten().map(|(key, _)| Words::of(key));
    let lists_commands = |key: &Words| data::HELP_KEY.is_match(&key.to_string());
    let is_aside = |key: &Words| {
        [data::ADVICE_KEYS, data::REMARK_KEYS, data::BOOKKEEPING_KEYS].iter().any(|of| key.any(of))
    };
    // A message beside a `help` key may be the result, with a link to the manual.
    let is_beside_help =
        document.get("help").is_some() && keys().any(|key| key.any(data::REMARK_KEYS));
    (data::HELP_OPENING.is_match(prose) && !prose.starts_with(['{', '[']))
        || (keys().any(|key| lists_commands(&key))
            && keys().all(|key| lists_commands(&key) || is_aside(&key))
            && !is_beside_help)
}

fn gives_help(tool: &Callable, prose: &str) -> bool {
    let is_described_so =
        || data::DESCRIBES_HELP.is_match(&start_of(tool.description().trim(), 100).to_lowercase());
    tool.words.any(data::HELP_JOBS)
        || (tool.role == Role::Read && tool.words.any(data::COMMAND_NOUNS))
        || (is_described_so() && !data::CALL_AGAIN.iter().any(|sign| prose.contains(sign)))
}

fn advises_an_install(tool: &Callable, document: &Value, prose: &str) -> bool {
    let jobs = [data::INSTALL_JOBS, data::VALIDATORS, data::HEALTH_JOBS];
    let status = document["status"].as_str().map(|status| Words::of(start_of(status, 40)));
    // A page of documentation may open in the same words.
    let is_advice = || {
        prose.len() < 600
            && !prose.starts_with(['{', '['])
            && data::INSTALL_ADVICE.is_match(prose)
            && !gives_help(tool, prose)
    };
    !jobs.iter().any(|job| tool.words.any(job))
        && (status.is_some_and(|status| data::INSTALL_STATUS.is_match(&status.to_string()))
            || is_advice())
}

/// To a tool that only looks, "no changes" can be a whole answer.
fn is_already_done(tool: &Callable, document: &Value, prose: &str) -> bool {
    let says_so = |text: &str| {
        text.len() < 200
            && data::ALREADY_DONE.is_match(text)
            && !Words::of(&data::ALREADY_DONE.replace_all(text, "")).any(data::DEEDS)
    };
    let status = document["status"].as_str().map(str::to_lowercase);
    tool.role.changes_state()
        && ((!prose.starts_with(['{', '[']) && says_so(prose))
            || status.is_some_and(|status| status == "unchanged" || says_so(&status))
            || document["changed"] == false)
}

fn changed_no_rows(tool: &Callable, arguments: &Value, text: &str) -> bool {
    if tool.role == Role::Read || text.len() > 400 {
        return false;
    }
    let lower = text.to_lowercase();
    let mut counts = data::ROWS_CHANGED.captures_iter(&lower).peekable();
    let is_zero =
        |found: regex::Captures| found.iter().skip(1).flatten().all(|n| n.as_str() == "0");
    let needs_no_rows = tool.nouns.ends_in(data::SCHEMA_NOUNS)
        || strings(arguments).any(|own| data::CHANGES_NO_ROWS.is_match(own));
    // A formatter that found nothing to change still gives the text.
    let document = serde_json::from_str::<Value>(text).unwrap_or_default();
    let gives_more = !tool.role.changes_state()
        && leaves(&document).iter().any(|leaf| {
            let key = Words::of(leaf.key);
            leaf.value.is_string()
                && !key.any(data::REMARK_KEYS)
                && !key.any(data::BOOKKEEPING_KEYS)
        });
    counts.peek().is_some() && counts.all(is_zero) && !needs_no_rows && !gives_more
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Idleness::*;
    use super::*;

    #[track_caller]
    fn assert_reads(expected: Option<Idleness>, cases: &[(&str, &str)]) {
        for (tool, text) in cases {
            let (name, description) = tool.split_once(": ").unwrap_or((tool, ""));
            let definition = json!({"name": name, "description": description});
            let tool = Callable::new(Kind::Tool, definition).unwrap();
            let sql = if name == "run_ddl" { "CREATE TABLE a (b)" } else { "DELETE FROM a" };
            assert_eq!(idleness(&tool, &json!({"sql": sql}), text), expected, "{name}: {text}");
        }
    }

    #[test]
    fn help_is_work_only_for_a_tool_that_is_there_to_give_it() {
        let listing = "Available commands:\n- get\n- put";
        assert_reads(
            Some(Help),
            &[
                ("storage", listing),
                ("run_command", listing),
                ("quota: Usage and limits", "Available commands: get. Run again with one"),
                ("storage", r#"{"result": "Supported actions: get, put"}"#),
                ("storage", r#"{"message": "Pick one", "available_actions": ["get"]}"#),
            ],
        );
        assert_reads(
            None,
            &[
                ("help", listing),
                ("list_commands", listing),
                ("intro: Show how to use this server", listing),
                ("get_order", r#"{"id": 4, "available_actions": ["cancel"]}"#),
                ("greet", r#"{"message": "Hello", "help": "See the manual"}"#),
                ("ask", r#"{"usage": {"tokens": 4}}"#),
            ],
        );
    }

    #[test]
    fn advice_to_install_is_work_only_for_a_tool_that_is_there_to_give_it() {
        let (status, advice) = (r#"{"status": "upgrade_required"}"#, "Install pandoc first.");
        assert_reads(Some(Install), &[("find_docs", status), ("convert", advice)]);
        assert_reads(
            None,
            &[
                ("check_dependencies", status),
                ("get_docs", advice),
                ("get_task", r#"{"title": "Install pandoc first"}"#),
                ("add_package", "Installed pandoc"),
            ],
        );
    }

    #[test]
    fn a_write_that_changed_nothing_is_no_work() {
        assert_reads(
            Some(Unchanged),
            &[
                ("complete_task", "Task 4 is already marked as done."),
                ("edit_file", "Finished: no changes were applied"),
                ("update_note", r#"{"success": true, "message": "Nothing to update"}"#),
                ("update_note", r#"{"id": 4, "changed": false}"#),
                ("write_query", "[{'affected_rows': 0}]"),
                ("delete_records", r#"{"message": "Deleted successfully", "rowsAffected": 0}"#),
                ("execute", "Query OK, 0 rows affected"),
            ],
        );
        assert_reads(
            None,
            &[
                ("vcs_status", "On branch main, nothing to commit"),
                ("add_notes", "Added 2 notes; 1 was already stored"),
                ("execute", "10 rows affected"),
                ("run_ddl", "[{'affected_rows': 0}]"),
                ("create_table", r#"{"changes": 0}"#),
                ("update_one", r#"{"modifiedCount": 0, "upsertedCount": 1}"#),
                ("prettify", r#"{"changes": 0, "text": "a = 1"}"#),
            ],
        );
    }
}
