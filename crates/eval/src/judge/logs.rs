//! What a reader of logs returns as a success may be another program's failure.

use serde_json::Value;

use super::exceptions;
use crate::callable::Callable;
use crate::json::pattern;
use crate::words::start_of;

/// Whether a reply that reads as a failure only quotes one.
pub(super) enum Quotation {
    Sure,
    Possible,
    Unlikely,
}

pub(super) fn quotation(tool: &Callable, arguments: &Value, text: &str) -> Quotation {
    let reads_logs = !tool.role.changes_state()
        && tool.nouns.any("error exception log logfile traceback trace stacktrace crash");
    // One stamped line may be the tool's own complaint.
    let entry = pattern!(r#"(?m)^[\["]?[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}"#);
    let entries = || entry.find_iter(start_of(text, 4000)).take(2).count();
    let names_an_exception = pattern!(r"[a-z](?:Error|Exception)(?-u:\b)");
    match () {
        () if !reads_logs => Quotation::Unlikely,
        () if entries() == 2 => Quotation::Sure,
        () if entries() == 1
            || names_an_exception.is_match(text)
            || exceptions::fault_in(tool, arguments, text).is_some() =>
        {
            Quotation::Possible
        }
        () => Quotation::Unlikely,
    }
}
