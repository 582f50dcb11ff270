//! The protocol's own errors by which a sound server asks something of the client.

use verdict_record::Reply;
use verdict_report::{Cause, ObstacleKind};
use verdict_text::excerpt;

const NEEDS_A_VISIT: i64 = -32042;
const NEEDS_A_CAPABILITY: i64 = -32021;

pub(crate) struct Demand {
    pub cause: Cause,
    pub obstacle: ObstacleKind,
    pub detail: String,
    pub remedy: &'static str,
}

impl Demand {
    pub fn of(reply: &Reply) -> Option<Self> {
        let Reply::Error { code, message, data } = reply else { return None };
        let said = |pointer| data.as_ref()?.pointer(pointer).map(verdict_text::as_text);
        let said = |pointer| excerpt(&said(pointer).unwrap_or(message.clone()));
        match *code {
            NEEDS_A_VISIT => Some(Self {
                cause: Cause::NeedsCredentials,
                obstacle: ObstacleKind::NeedsCredentials,
                detail: format!(
                    "It asks the user to sign in on a web page: {}",
                    said("/elicitations/0/message")
                ),
                remedy: "Sign in to that account with your own client first, and check it with the same credentials.",
            }),
            NEEDS_A_CAPABILITY => Some(Self {
                cause: Cause::NeedsProgram,
                obstacle: ObstacleKind::NeedsProgram,
                detail: format!(
                    "It needs a client capability that we do not offer: {}",
                    said("/requiredCapabilities")
                ),
                remedy: "Use it from a client that has that capability. We cannot test it.",
            }),
            _ => None,
        }
    }
}
