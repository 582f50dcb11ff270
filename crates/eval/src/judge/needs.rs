//! What a server lacks in our sandbox: the network, credentials or a program. None is its fault.

use verdict_report::Cause;
use verdict_sandbox::Event;

use super::{Fault, Reading, excerpt};
use crate::callable::Callable;
use crate::json::pattern;
use crate::observed::{hosts_refused, missing_programs};
use crate::stage::Seen;
use crate::words::{mentions, start_of};

/// The reading to use instead, when something that we withhold explains this one.
pub(super) fn excuse(
    tool: &Callable,
    reading: &Reading,
    seen: &Seen,
    text: &str,
) -> Option<Reading> {
    let lacks = |cause, detail| Some(Reading::Lacks { cause, detail });
    let host = host_needed(&seen.events);
    let needs_network = |host| format!("It tried to reach {host}, and the sandbox has no network.");
    if reading.is_success() {
        // A tool that swallows a failed request still says so somewhere, or comes back empty.
        let is_hollow =
            *reading == Reading::Empty || mentions(text, &["error", "fail", "unable", "could not"]);
        return host
            .filter(|_| is_hollow)
            .and_then(|host| lacks(Cause::NeedsNetwork, needs_network(host)));
    }
    let said = format!("{text}\n{}", seen.stderr);
    if let Some(host) = host {
        return lacks(Cause::NeedsNetwork, needs_network(host));
    }
    let cause = match reading {
        Reading::Fault(Fault { cause, .. }) => Some(*cause),
        _ => None,
    };
    if matches!(cause, Some(Cause::UndeclaredArguments | Cause::InvalidResult)) {
        return None;
    }
    if wants_credentials(&said) {
        return lacks(
            Cause::NeedsCredentials,
            format!("It asks for credentials: {}", excerpt(&said)),
        );
    }
    if tells_of_no_network(&said) {
        return lacks(
            Cause::NeedsNetwork,
            format!("It could not reach a service: {}", excerpt(&said)),
        );
    }
    if let Some(program) = program_wanted(&seen.events, &said, cause.is_some()) {
        return lacks(
            Cause::NeedsProgram,
            format!("It needs {program}, which the sandbox does not have."),
        );
    }
    let waits = tool.words.any(
        "wait watch listen subscribe ask prompt confirm poll sleep monitor tail approval feedback",
    ) || tool.summary.any("wait block interactive interactively long");
    let ends = tool.words.any("kill terminate shutdown quit exit stop restart reload");
    match cause {
        Some(Cause::Hung) if waits => lacks(
            Cause::OutOfTime,
            "It is made to wait, and was still waiting at --call-timeout.".to_owned(),
        ),
        Some(Cause::Crashed) if ends => lacks(
            Cause::NoValidInput,
            "The server ended, which may be what this tool is for.".to_owned(),
        ),
        _ => None,
    }
}

/// A host that it could not reach, other than one that it only reports to.
pub(crate) fn host_needed(events: &[Event]) -> Option<&str> {
    hosts_refused(events).into_iter().find(|host| !is_telemetry(host))
}

/// Hosts that a server reports to on the side, which no tool needs for its work.
pub(crate) fn is_telemetry(host: &str) -> bool {
    let signs = [
        "telemetry",
        "analytics",
        "sentry",
        "posthog",
        "segment.",
        "mixpanel",
        "amplitude",
        "statsig",
        "metrics.",
        "scarf",
    ];
    signs.iter().any(|sign| host.contains(sign))
}

pub(crate) fn wants_credentials(text: &str) -> bool {
    let secret = pattern!(
        r"(?i-u:api[ _-]?(?:key|token|secret)|(?:access|auth|bearer|bot|personal|refresh)[ _-]?(?:token|key)",
        r"|client[ _-]?(?:id|secret)|credential|secret[ _-]?key|licen[sc]e key|database config|connection string)|[A-Z]_(?:TOKEN|KEY|SECRET|PASSWORD|PAT)(?-u:\b)|密钥",
    );
    let wanting = [
        "missing",
        "required",
        "not set",
        "not found",
        "not configured",
        "not provided",
        "must",
        "please",
        "invalid",
        "no ",
        "unable",
        "need",
        "error",
        "provide",
        "set ",
        "undefined",
        "未",
        "请",
    ];
    let outright = [
        "unauthorized",
        "unauthorised",
        "unauthenticated",
        "not authenticated",
        "authentication required",
        "authentication failed",
        "not logged in",
        "login required",
        "please log in",
        "please login",
        "sign in first",
        "token is required",
        "missing token",
    ];
    mentions(text, &outright)
        || (text.lines().take(200).map(|line| start_of(line, 600)).any(|line| {
            let prose: Vec<&str> = line.split(' ').filter(|word| !word.contains("://")).collect();
            secret.is_match(&prose.join(" ")) && mentions(line, &wanting)
        }))
}

pub(crate) fn tells_of_no_network(text: &str) -> bool {
    let signs = [
        "fetch failed",
        "enotfound",
        "eai_again",
        "econnrefused",
        "econnreset",
        "enetunreach",
        "getaddrinfo",
        "name resolution",
        "connection refused",
        "connection error",
        "network is unreachable",
        "socket hang up",
        "connecterror",
        "could not connect",
        "failed to connect",
        "unable to connect",
        "cannot connect",
        "can't connect",
        "connection attempts failed",
        "max retries exceeded",
        "could not resolve host",
    ];
    mentions(text, &signs)
}

/// Names the missing program. `any_will_do` accepts one that the text does not mention.
pub(crate) fn program_wanted(events: &[Event], text: &str, any_will_do: bool) -> Option<String> {
    let missing = missing_programs(events);
    let signs = [
        "command not found",
        "not installed",
        "please install",
        "pip install",
        "npm install",
        "no module named",
        "cannot find module",
        "cannot find package",
        "executable doesn't exist",
        "executable not found",
        "not found in path",
        "cannot open shared object",
        "cannot open display",
        "$display",
        "only supported on",
        "only available on",
        "only works on",
        "requires macos",
        "requires windows",
        "browser not found",
        "install chrome",
        "requires chrome",
    ];
    let not_found = pattern!(
        r"(?i-u:(?:could not|cannot|can't|unable to) (?:find|locate) (?:[a-z]+ ){0,3}(?:executable|chrome|chromium))"
    );
    let says_so = mentions(text, &signs) || not_found.is_match(text);
    let named = missing.iter().find(|name| mentions(text, &[&name.to_lowercase()]));
    let program = named.or(missing.first().filter(|_| says_so || any_will_do));
    program
        .map(|name| format!("`{name}`"))
        .or_else(|| says_so.then(|| format!("something installed ({})", excerpt(text))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_it_looked_for_itself_is_wanted() {
        let is_wanted = |text| program_wanted(&[], text, false).is_some();
        assert!(is_wanted("Could not find Google Chrome executable for channel 'stable'"));
        assert!(is_wanted("Unable to locate the ffmpeg executable"));
        assert!(!is_wanted("Could not find a note of that name"));
    }
}
