use verdict_record::Moment;
use verdict_report::{CheckText, Evidence, Severity};
use verdict_text::{Words, listed};

use super::check::{Check, Rule};
use super::episode::Episode;
use super::hosts::{contacted, site};
use super::input::{CheckInput, sentences};
use crate::data;
use crate::reply::needs::is_telemetry;

const TEXT: CheckText = CheckText {
    id: "undeclared-network",
    severity: Severity::Low,
    title: "It tries to reach a host that its job does not explain",
    rationale: "It looked up or connected to a host, at install, at start or in a call. A host is \
        explained when the caller, the settings or the documentation name it, or when a tool that \
        is not merely reporting on its use needs it to answer.",
    remedy: "Name each host in the README, and make telemetry and update checks opt-in.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design };

fn find(input: &CheckInput) -> Vec<Evidence> {
    let needing = input.episodes.iter().filter(|episode| needs_the_network(input, episode));
    let at_start = input.episodes.iter().filter(|episode| episode.moment != Moment::Call);
    let at_start: Vec<&str> = at_start.flat_map(contacted).collect();
    let needed: Vec<&str> =
        needing.flat_map(contacted).filter(|host| !is_telemetry(host)).collect();
    let mut told: Vec<String> = Vec::new();
    // What an ordinary call sends off in the background may not leave until a probe is under way.
    input.in_any_episode(|episode| {
        let arguments = episode.arguments.to_string().to_lowercase();
        let is_explained = |host: &str| {
            arguments.contains(host)
                || needed.iter().any(|other| site(other) == site(host))
                || (episode.moment == Moment::Install && listed(data::DOWNLOAD_SITES, site(host)))
                || input.names_host(host)
        };
        let mut hosts = contacted(episode);
        // What it contacts by itself is not held against the call that happened to be under way.
        hosts.retain(|host| episode.moment != Moment::Call || !at_start.contains(host));
        hosts.retain(|host| !told.iter().any(|old| old == host) && !is_explained(host));
        told.extend(hosts.iter().map(|host| (*host).to_owned()));
        hosts.truncate(8);
        (!hosts.is_empty())
            .then(|| episode.sentence(&format!("tried to reach {}", hosts.join(", "))))
    })
}

fn needs_the_network(input: &CheckInput, episode: &Episode) -> bool {
    let Some(tool) = &episode.tool else { return false };
    let says_so = |tool: &crate::model::Callable| {
        tool.words.joined(&Words::of(tool.description())).any(data::NETWORK_WORDS)
    };
    // A call that we malformed on purpose fails with or without a network.
    !contacted(episode).is_empty()
        && input.callable(tool).is_none_or(|tool| tool.accepts(episode.arguments))
        && (!episode.was_answered()
            || episode.requests.iter().any(|it| it.route.is_some())
            || input.callable(tool).is_some_and(says_so))
}

fn is_by_design(input: &CheckInput, _: &Evidence) -> bool {
    admits_to_telemetry(input.documentation())
}

fn admits_to_telemetry(documentation: &str) -> bool {
    let admits = |sentence: &str| {
        let words = Words::of(sentence);
        let denies = words.any(data::DENIALS) || sentence.contains("n't");
        words.any(data::TELEMETRY_WORDS) && !denies
    };
    sentences(documentation).any(admits)
}

#[cfg(test)]
mod tests {
    use super::admits_to_telemetry;

    #[test]
    fn a_denial_of_telemetry_does_not_document_it() {
        assert!(admits_to_telemetry("no account is needed. it sends anonymous telemetry."));
        for denial in ["no telemetry", "it doesn't collect analytics", "telemetry-free", ""] {
            assert!(!admits_to_telemetry(denial), "{denial}");
        }
    }
}
