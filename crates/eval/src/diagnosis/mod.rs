//! Why a server did not start or list its tools, and whose fault that is.
//!
//! A failure is the server's only when nothing that we withheld explains it. `docs/launch.md` has the rules.

pub(crate) mod drift;
mod http;
mod output;
mod tap;
mod withheld;

use std::sync::{Arc, Mutex, PoisonError};

use verdict_client::{ListError, OpenError, Reply};
use verdict_report::{Obstacle, ObstacleKind};
use verdict_sandbox::{Event, Exit};

pub(crate) use self::http::remote_remedy;
pub(crate) use self::output::Output;
pub(crate) use self::tap::Tap;
pub(crate) use self::withheld::DID_NOT_SERVE;
use crate::judge::excerpt;
use crate::rig::Rig;

/// What a server left behind.
#[derive(Default)]
pub(crate) struct Remains {
    pub exit: Option<Exit>,
    pub stderr: String,
    pub stdout: String,
    pub events: Vec<Event>,
}

/// What a failed start tells about how to start it better.
#[derive(Debug, Clone, Default)]
pub(crate) struct Clues {
    pub output: Output,
    pub events: Vec<Event>,
}

/// Keeps the clues of a failed start beyond the evaluation that met it.
#[derive(Clone, Default)]
pub(crate) struct ClueBox(Arc<Mutex<Clues>>);

impl ClueBox {
    /// Of two sandboxes that fail side by side, the watched one knows more.
    fn offer(&self, clues: Clues) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if clues.events.len() >= kept.events.len() {
            *kept = clues;
        }
    }

    pub fn take(&self) -> Clues {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub(crate) fn obstacle(
    kind: ObstacleKind,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Obstacle {
    Obstacle { kind, message: message.into(), hint: Some(hint.into()), output: None }
}

pub(crate) fn missing_program(program: &str) -> Obstacle {
    obstacle(
        ObstacleKind::NeedsProgram,
        format!("It needs `{program}`, which the sandbox does not have."),
        "Install it system-wide, or show it to the sandbox with --mount.",
    )
}

pub(crate) fn failed_start(rig: &Rig, error: &OpenError, remains: &Remains) -> Obstacle {
    let reply = match error {
        OpenError::Failed(reply) => reply,
        OpenError::RestartAsLegacy => &Reply::Closed,
        OpenError::UnsupportedVersion(offered) => {
            let message = format!(
                "It speaks only MCP {}, which this version does not know.",
                excerpt(&offered.join(", "))
            );
            return obstacle(ObstacleKind::NeedsRuntime, message, "Update mcp-verdict.");
        }
    };
    diagnose(rig, ObstacleKind::DoesNotStart, "the handshake", reply, remains)
}

pub(crate) fn failed_list(rig: &Rig, error: &ListError, remains: &Remains) -> Obstacle {
    let reply = match error {
        ListError::Reply(reply) => reply.clone(),
        ListError::OverLimit(limit) => Reply::OverLimit(*limit),
        ListError::Malformed(problem) => Reply::Invalid(problem.clone()),
    };
    diagnose(rig, ObstacleKind::DoesNotList, "`tools/list`", &reply, remains)
}

fn diagnose(
    rig: &Rig,
    fault: ObstacleKind,
    request: &str,
    reply: &Reply,
    remains: &Remains,
) -> Obstacle {
    let limits = rig.limits();
    let refusal = crate::judge::text_of(reply);
    let printed = Output::read(&remains.stdout, &remains.stderr);
    let shown = end_of(&format!("{}\n{refusal}", printed.whole));
    // A server that lives and refuses has said why, and its log is beside the point.
    let is_refusal = !matches!(reply, Reply::Closed | Reply::TimedOut);
    let output = if is_refusal { Output::read("", &refusal) } else { printed };
    let limit = match (reply, remains.exit) {
        (Reply::OverLimit(limit), _) => Some(limits.name_message_limit(*limit)),
        (_, Some(Exit::OverLimit(limit))) => Some(limits.name_sandbox_limit(limit)),
        _ => None,
    };
    let found = match limit {
        Some(limit) => obstacle(
            ObstacleKind::OverLimit,
            format!("It was stopped at the limit of {limit}."),
            "Raise the limit if the server really needs more.",
        ),
        None => http::find(rig, fault, reply)
            .or_else(|| withheld::find(rig, reply, remains, &output))
            .unwrap_or_else(|| {
                let (message, hint) = own_fault(rig, request, reply, remains.exit, &output);
                obstacle(fault, message, hint)
            }),
    };
    rig.clues.offer(Clues { output, events: remains.events.clone() });
    Obstacle { output: Some(shown).filter(|text| !text.is_empty()), ..found }
}

/// The message and hint for a failure that nothing excuses.
fn own_fault(
    rig: &Rig,
    request: &str,
    reply: &Reply,
    exit: Option<Exit>,
    output: &Output,
) -> (String, &'static str) {
    let cause = output.cause().map(|line| format!(": {line}")).unwrap_or_default();
    let limit = rig.limits().start;
    match reply {
        Reply::Closed => (
            format!("It {} before answering {request}{cause}.", ending(exit)),
            "Run the same command in a clean environment to see it fail.",
        ),
        Reply::TimedOut => (
            format!("It did not answer {request} within {limit:.0?} (--start-timeout)."),
            "Read requests from stdin, and write each reply to stdout as one line.",
        ),
        other => (
            format!("It answered {request} with {}.", excerpt(&other.to_string())),
            "Answer it as the MCP specification says; no client can go on without that.",
        ),
    }
}

/// Completes "It …".
pub(crate) fn ending(exit: Option<Exit>) -> String {
    match exit {
        Some(Exit::Code(code)) => format!("exited with code {code}"),
        Some(Exit::Signal(signal)) => format!("was ended by signal {signal}"),
        Some(Exit::OverLimit(_)) => "was stopped at a limit".to_owned(),
        None => "closed its output".to_owned(),
    }
}

/// The last lines of some output, where the cause usually is.
pub(crate) fn end_of(output: &str) -> String {
    const MOST_BYTES: usize = 3000;
    output[output.ceil_char_boundary(output.len().saturating_sub(MOST_BYTES))..].trim().to_owned()
}
