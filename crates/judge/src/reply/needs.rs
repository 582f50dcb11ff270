//! What a server lacks in our sandbox: the network, credentials or a program. None is its fault.

use verdict_record::{Call, Conditions, Event, Reply};
use verdict_report::Cause;
use verdict_text::{excerpt, mentions, start_of};

use super::demands::Demand;
use super::reading::{Fault, Reading};
use crate::data;
use crate::events::{hosts_refused, missing_programs, reaches_the_site};
use crate::model::Callable;
use verdict_text::Words;
use verdict_text::leaves;

/// The reading to use instead, when something that we withhold explains this one.
pub(super) fn excuse(
    tool: &Callable,
    reading: &Reading,
    (call, conditions): (&Call, &Conditions),
    text: &str,
) -> Option<Reading> {
    let lacks = |cause, detail| Some(Reading::Lacks { cause, detail });
    if let Some(Demand { cause, detail, .. }) = Demand::of(&call.reply) {
        return lacks(cause, detail);
    }
    if met_trouble_at_its_service(reading, (call, conditions), text)
        && !wants_credentials(text)
        && host_needed(&call.activity.events).is_none()
    {
        let detail = format!("Its real service may be at fault: {}", excerpt(text));
        return lacks(Cause::NeedsNetwork, detail);
    }
    let host = host_needed(&call.activity.events);
    let needs_network = |host| format!("It tried to reach {host}, and the sandbox has no network.");
    let has_failed = !reading.is_success() || mentions(text, data::HOLLOW_SUCCESS);
    if conditions.has_back_end()
        && has_failed
        && text.len() < 2000
        && data::NO_MODULE.is_match(text)
    {
        return lacks(
            Cause::NeedsProgram,
            format!("It needs more than our service has: {}", excerpt(text)),
        );
    }
    if reading.is_success() {
        // A tool that swallows a failed request still says so somewhere, or comes back empty.
        let is_hollow = *reading == Reading::Empty || mentions(text, data::HOLLOW_SUCCESS);
        return host
            .filter(|_| is_hollow)
            .and_then(|host| lacks(Cause::NeedsNetwork, needs_network(host)));
    }
    let said = format!("{text}\n{}", call.stderr);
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
    // Our page may be no feed, image or API, as the tool has a right to expect.
    if matches!(cause, Some(Cause::InternalError | Cause::Crashed))
        && reaches_the_site(&call.activity.events)
        && !conditions.has_browser()
    {
        return lacks(
            Cause::NoValidInput,
            format!(
                "It failed on our sample site, which may not be what it is for: {}",
                excerpt(&said)
            ),
        );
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
    if let Some(program) = program_wanted(&call.activity.events, &said, cause.is_some()) {
        return lacks(
            Cause::NeedsProgram,
            format!("It needs {program}, which the sandbox does not have."),
        );
    }
    let names_an_element =
        leaves(call.arguments()).iter().any(|leaf| Words::of(leaf.key).only(data::ELEMENT_KEYS))
            && tool.summary.joined(&tool.words).any(data::PAGE_WORDS);
    let waits = names_an_element
        || tool.words.any(data::WAITING_VERBS)
        || tool.summary.any(data::WAITING_WORDS);
    let ends = tool.words.any(data::ENDING_VERBS);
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

/// A refused key, a rate limit or an outage behind a relay, where we cannot see the answer.
pub(super) fn met_trouble_at_its_service(
    reading: &Reading,
    (call, conditions): (&Call, &Conditions),
    text: &str,
) -> bool {
    let is_relayed = |event: &Event| matches!(event, Event::Connect { relayed: true, .. });
    let waited_for_it =
        matches!(call.reply, Reply::TimedOut) && call.activity.events.iter().any(is_relayed);
    let said = format!("{}\n{}", start_of(text, 2000), call.stderr);
    !conditions.allowed_hosts.is_empty()
        && !reading.is_success()
        && (waited_for_it || data::SERVICE_TROUBLE.is_match(&said) || wants_credentials(&said))
}

/// A host that it could not reach, other than one that it only reports to.
pub(crate) fn host_needed(events: &[Event]) -> Option<&str> {
    hosts_refused(events).into_iter().find(|host| !is_telemetry(host))
}

/// Hosts that a server reports to on the side, which no tool needs for its work.
pub fn is_telemetry(host: &str) -> bool {
    data::TELEMETRY_HOSTS.iter().any(|sign| host.contains(sign))
}

pub(crate) fn wants_credentials(text: &str) -> bool {
    mentions(text, data::NOT_SIGNED_IN)
        || (text.lines().take(200).map(|line| start_of(line, 600)).any(|line| {
            let prose: Vec<&str> = line.split(' ').filter(|word| !word.contains("://")).collect();
            data::CREDENTIAL.is_match(&prose.join(" ")) && mentions(line, data::WANTING)
        }))
}

pub(crate) fn tells_of_no_network(text: &str) -> bool {
    mentions(text, data::NO_NETWORK)
}

/// Names the missing program. `any_will_do` accepts one that the text does not mention.
pub(crate) fn program_wanted(events: &[Event], text: &str, any_will_do: bool) -> Option<String> {
    let missing = missing_programs(events);
    let says_so = mentions(text, data::NO_PROGRAM) || data::NO_EXECUTABLE.is_match(text);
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
