//! Why a server did not start or list its tools, and whose fault that is.

use verdict_client::{ListError, OpenError, Reply};
use verdict_report::{Obstacle, ObstacleKind};
use verdict_sandbox::{Event, Exit};

use crate::json::pattern;
use crate::judge::{excerpt, needs};
use crate::observed::hosts_refused;
use crate::rig::Rig;

/// What a server left behind.
pub(crate) struct Remains {
    pub exit: Option<Exit>,
    pub stderr: String,
    pub stdout: String,
    pub events: Vec<Event>,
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
    let output = end_of(&[remains.stdout.as_str(), &remains.stderr, &refusal].join("\n"));
    let what_happened = match reply {
        Reply::Closed => format!("It {} before answering {request}", ending(remains.exit)),
        Reply::TimedOut => {
            format!("It did not answer {request} within {:.0?} (--start-timeout)", limits.start)
        }
        other => format!("It answered {request} with {}", excerpt(&other.to_string())),
    };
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
        None => our_obstacle(rig, remains, &output).unwrap_or_else(|| {
            let cause = last_error(&output).map(|line| format!(": {line}")).unwrap_or_default();
            let cause = if refusal.is_empty() { cause } else { String::new() };
            obstacle(
                fault,
                format!("{what_happened}{cause}."),
                "Run the same command in a clean environment to see it fail.",
            )
        }),
    };
    Obstacle { output: Some(output).filter(|text| !text.is_empty()), ..found }
}

/// Something that we did not give it, which is no fault of the server's.
fn our_obstacle(rig: &Rig, remains: &Remains, output: &str) -> Option<Obstacle> {
    let quote = last_error(output).unwrap_or_default();
    let settings = pattern!(
        r"(?i-u)usage:|environment variable|env var|is required|are required|required (?:argument|option)",
        r"|missing (?:required |argument|option|command)|must be (?:set|provided|specified)|is not set|please (?:provide|specify|set)",
    );
    let hosts = hosts_refused(&remains.events);
    let (kind, message, hint) = if let Some(unmet) = &rig.installed.unmet_runtime {
        (
            ObstacleKind::NeedsRuntime,
            format!("It {unmet}."),
            "Install that runtime and check again.",
        )
    } else if needs::wants_credentials(output) {
        (
            ObstacleKind::NeedsCredentials,
            format!("It needs credentials to start: {quote}"),
            "Give them with --env NAME=VALUE, and its service with --allow-host.",
        )
    } else if settings.is_match(output) {
        (
            ObstacleKind::NeedsSettings,
            format!("It needs settings to start: {quote}"),
            "Give arguments after `--`, and variables with --env NAME=VALUE.",
        )
    } else if !hosts.is_empty() || needs::tells_of_no_network(output) {
        let host = hosts.first().unwrap_or(&"a service");
        (
            ObstacleKind::NeedsNetwork,
            format!("It needs to reach {host} to start."),
            "Let it through with --allow-host.",
        )
    } else {
        return None;
    };
    Some(obstacle(kind, message, hint))
}

fn last_error(output: &str) -> Option<String> {
    let lines = || {
        output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at "))
    };
    let telling = lines()
        .rev()
        .find(|line| pattern!(r"(?i-u)error|exception|required|missing|usage").is_match(line));
    telling.or(lines().next_back()).map(|line| excerpt(line.trim_end_matches('.')))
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
