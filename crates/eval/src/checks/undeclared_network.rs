use verdict_report::{CheckText, Evidence, Severity};

use super::dossier::sentences;
use super::hosts::{contacted, site};
use super::{Check, Dossier, Rule};
use crate::journal::{Ending, Episode, Moment};
use crate::judge::needs::is_telemetry;
use crate::words::{Words, listed};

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

/// Where installers get headers and ready-built programs.
const DOWNLOAD_SITES: &str = "github githubusercontent nodejs npmjs pypi pythonhosted crates \
    rust-lang googleapis";
const NETWORK_WORDS: &str = "fetch download upload api web website online internet http url remote \
    webhook live";

fn find(dossier: &Dossier) -> Vec<Evidence> {
    let needing = dossier.episodes.iter().filter(|episode| needs_the_network(dossier, episode));
    let at_start = dossier.episodes.iter().filter(|episode| episode.moment != Moment::Call);
    let at_start: Vec<&str> = at_start.flat_map(contacted).collect();
    let needed: Vec<&str> =
        needing.flat_map(contacted).filter(|host| !is_telemetry(host)).collect();
    let mut told: Vec<String> = Vec::new();
    // What an ordinary call sends off in the background may not leave until a probe is under way.
    dossier.in_any_episode(|episode| {
        let arguments = episode.arguments.to_string().to_lowercase();
        let is_explained = |host: &str| {
            arguments.contains(host)
                || needed.iter().any(|other| site(other) == site(host))
                || (episode.moment == Moment::Install && listed(DOWNLOAD_SITES, site(host)))
                || dossier.names_host(host)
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

fn needs_the_network(dossier: &Dossier, episode: &Episode) -> bool {
    let Some(tool) = &episode.tool else { return false };
    let says_so = |tool: &crate::callable::Callable| {
        tool.words.joined(&Words::of(tool.description())).any(NETWORK_WORDS)
    };
    // A call that we malformed on purpose fails with or without a network.
    !contacted(episode).is_empty()
        && dossier.callable(tool).is_none_or(|tool| tool.accepts(&episode.arguments))
        && (episode.ending != Ending::Answered || dossier.callable(tool).is_some_and(says_so))
}

fn is_by_design(dossier: &Dossier, _: &Evidence) -> bool {
    admits_to_telemetry(dossier.documentation())
}

fn admits_to_telemetry(documentation: &str) -> bool {
    let admits = |sentence: &str| {
        let words = Words::of(sentence);
        let denies = words.any("no not never without zero free") || sentence.contains("n't");
        words.any("telemetry analytic") && !denies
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
