//! Why a server could not be reached over HTTP. A failure on the way there is never its fault.

use verdict_record::{Conditions, HttpFailure, Reply};
use verdict_report::ObstacleKind::{NeedsCredentials, NeedsNetwork, NeedsSettings};
use verdict_report::{Cause, Obstacle, ObstacleKind};
use verdict_text::excerpt;

use super::obstacle;
use crate::reply::{needs, text_of_error};

const GIVE_CREDENTIALS: &str =
    "Give a bearer token with --token-env NAME, or a key with --header 'Name: value'.";
const TRY_LATER: &str = "Check the URL, your network and HTTPS_PROXY, and try again.";

/// `fault` is what it would be if the server were to blame.
pub(super) fn find(
    conditions: &Conditions,
    fault: ObstacleKind,
    reply: &Reply,
) -> Option<Obstacle> {
    let is_remote = conditions.is_remote;
    let said = excerpt(&reply.to_string());
    Some(match reply {
        Reply::Http { failure: HttpFailure::Unauthorized { wants_oauth }, .. } => {
            unauthorized(conditions, *wants_oauth)
        }
        Reply::Http { failure: HttpFailure::Status(403), .. } => {
            obstacle(NeedsCredentials, format!("It denied us access: {said}."), GIVE_CREDENTIALS)
        }
        Reply::Error { .. } if is_remote && needs::wants_credentials(&text_of_error(reply)) => {
            obstacle(
                NeedsCredentials,
                format!("It asks for credentials: {said}."),
                GIVE_CREDENTIALS,
            )
        }
        Reply::Http { failure: HttpFailure::Throttled, .. } => obstacle(
            ObstacleKind::TooLittleTested,
            "It limited our requests (HTTP 429) for longer than we wait.",
            "Try again later, or with a key that has a higher limit.",
        ),
        Reply::Http { failure: HttpFailure::Redirected(place), .. } => obstacle(
            NeedsSettings,
            format!("It sends clients on to {place}, another origin, where we sent nothing."),
            "If you trust that address, check it directly.",
        ),
        Reply::Http { failure: HttpFailure::Tls(cause), .. } => obstacle(
            NeedsNetwork,
            format!("No secure connection could be made: {}.", excerpt(cause)),
            "For a private certificate authority, set SSL_CERT_FILE. For a server without TLS, write http://.",
        ),
        Reply::Http { failure: HttpFailure::Unreachable(cause), .. } if is_remote => obstacle(
            NeedsNetwork,
            format!("It could not be reached: {}.", excerpt(cause)),
            TRY_LATER,
        ),
        Reply::TimedOut if is_remote => obstacle(
            NeedsNetwork,
            format!("No answer came within {:.0?} (--start-timeout).", conditions.start_timeout),
            TRY_LATER,
        ),
        Reply::Closed { .. } if is_remote => {
            obstacle(NeedsNetwork, "The connection closed before an answer came.", TRY_LATER)
        }
        Reply::Http { failure: HttpFailure::Status(502..), .. } if is_remote => {
            obstacle(NeedsNetwork, format!("It is not available: {said}."), TRY_LATER)
        }
        _ if fault != ObstacleKind::DoesNotStart => return None,
        Reply::OverLimit { .. } => return None,
        _ if is_remote => obstacle(
            NeedsSettings,
            format!("No MCP server answers at this URL; the handshake got {said}."),
            "Check the path: it often ends in /mcp or /sse.",
        ),
        Reply::Http { .. } => obstacle(
            NeedsSettings,
            format!("We found no MCP endpoint on its ports; the handshake got {said}."),
            "Give the arguments that make it serve HTTP after `--`, and the path with --endpoint.",
        ),
        _ => return None,
    })
}

fn unauthorized(conditions: &Conditions, wants_oauth: bool) -> Obstacle {
    let given = if conditions.has_http_credentials {
        ", and did not accept the credentials that were given"
    } else {
        ""
    };
    let (wish, hint) = match wants_oauth {
        true => (
            "wants a sign-in through OAuth",
            "Add --sign-in, or give an access token with --token-env NAME.",
        ),
        false => ("wants credentials (HTTP 401)", GIVE_CREDENTIALS),
    };
    obstacle(NeedsCredentials, format!("It {wish}{given}."), hint)
}

/// For a tool of a remote server, where the usual remedy speaks of the sandbox.
pub(crate) fn remote_remedy(cause: Cause) -> Option<&'static str> {
    match cause {
        Cause::NeedsCredentials => Some(GIVE_CREDENTIALS),
        Cause::NeedsNetwork => Some("Check again once the server and its services can be reached."),
        Cause::NeedsProgram => Some("Install it where the server runs."),
        Cause::OutOfTime => {
            Some("Raise the limit that was reached: ours, or the server's rate limit.")
        }
        _ => None,
    }
}
