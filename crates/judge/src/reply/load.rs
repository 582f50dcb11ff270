//! Failures that a busy machine explains.

use verdict_record::{Call, Conditions, Reply};
use verdict_text::mentions;

use crate::data;

/// A deadline of the server's own passed while it was held up, or ours did before it had had its time.
pub(super) fn explains(call: &Call, text: &str, conditions: &Conditions) -> bool {
    call.was_held_up()
        && match call.reply {
            Reply::TimedOut => call.elapsed() < conditions.call_timeout / 2,
            _ => {
                mentions(text, data::MISSED_DEADLINE)
                    || mentions(&call.stderr, data::MISSED_DEADLINE)
            }
        }
}
