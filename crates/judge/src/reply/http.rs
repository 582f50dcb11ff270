//! What HTTP and distance add to reading a reply.

use serde_json::Value;
use verdict_record::{HttpFailure, Reply};
use verdict_report::Cause;
use verdict_text::excerpt;

use super::{Fault, Reading, is_rate_limit};
use crate::model::names_the_workspace;

/// `None` when it is to be read like any other error.
pub(super) fn read(failure: &HttpFailure, said: &str) -> Option<Reading> {
    let said = excerpt(said);
    let stopped = |cause| Reading::Lacks { cause, detail: format!("The call met {said}.") };
    let invalid = |detail| Reading::Fault(Fault::certain(Cause::InvalidResult, detail));
    Some(match failure {
        HttpFailure::Unauthorized { .. } | HttpFailure::Status(403) => {
            stopped(Cause::NeedsCredentials)
        }
        HttpFailure::Throttled => stopped(Cause::OutOfTime),
        HttpFailure::Unreachable(_) | HttpFailure::Tls(_) | HttpFailure::Redirected(_) => {
            stopped(Cause::NeedsNetwork)
        }
        HttpFailure::Disqualified => invalid(format!("Clients must not call it: it has {said}.")),
        HttpFailure::Status(200..300) => invalid(format!("The response holds no reply: {said}.")),
        HttpFailure::Status(_) => return None,
    })
}

/// True for a call that was stopped on its way, which counts neither for nor against a server.
pub(crate) fn was_barred(reply: &Reply, reading: &Reading, text: &str, is_remote: bool) -> bool {
    match reply {
        Reply::Http { failure: HttpFailure::Status(status), .. } => *status == 403,
        Reply::Http { failure, .. } => !matches!(failure, HttpFailure::Disqualified),
        _ => is_remote && !reading.is_success() && is_rate_limit(text),
    }
}

/// A remote server cannot see our files, so whatever it makes of their names is not held against it.
pub(crate) fn from_afar(reading: Reading, arguments: &Value) -> Reading {
    match reading {
        Reading::Fault(_) if names_the_workspace(arguments) => Reading::Lacks {
            cause: Cause::NoValidInput,
            detail: "It failed on a path to our sample files, which a remote server cannot see."
                .to_owned(),
        },
        other => other,
    }
}
