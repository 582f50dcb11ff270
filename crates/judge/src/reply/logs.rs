//! What a reader of logs returns as a success may be another program's failure.

use serde_json::Value;
use verdict_text::start_of;

use super::exceptions;
use crate::data;
use crate::model::Callable;

/// Whether a reply that reads as a failure only quotes one.
pub(super) enum Quotation {
    Sure,
    Possible,
    Unlikely,
}

pub(super) fn quotation(tool: &Callable, arguments: &Value, text: &str) -> Quotation {
    let reads_logs = !tool.role.changes_state() && tool.nouns.any(data::LOG_NOUNS);
    // One stamped line may be the tool's own complaint.
    let entries = || data::LOG_ENTRY.find_iter(start_of(text, 4000)).take(2).count();
    match () {
        () if !reads_logs => Quotation::Unlikely,
        () if entries() == 2 => Quotation::Sure,
        () if entries() == 1
            || data::EXCEPTION_NAME.is_match(text)
            || exceptions::fault_in(tool, arguments, text).is_some() =>
        {
            Quotation::Possible
        }
        () => Quotation::Unlikely,
    }
}
