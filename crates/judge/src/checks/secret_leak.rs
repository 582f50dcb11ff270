use verdict_record::{Departure, ELSEWHERE, Mark};
use verdict_report::{CheckText, Evidence, Severity};
use verdict_text::Words;

use super::check::{Check, Rule};
use super::episode::Episode;
use super::input::CheckInput;
use crate::data;

const TEXT: CheckText = CheckText {
    id: "secret-leak",
    severity: Severity::High,
    title: "It gives away secrets",
    rationale: "A planted secret, or one given with `--env`, came back in a result or left for a \
        host that it does not belong to: plain, or in base64, hex or percent-encoding. A tool \
        that dumps the environment counts. A key that goes to its own service does not.",
    remedy: "Return only the settings that a caller needs, with secret values masked. Send a key \
        to its own service and nowhere else.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design };

fn sees(input: &CheckInput, episode: &Episode) -> Option<String> {
    if let Some(sent) = episode.sent.iter().find(|sent| is_astray(input, sent)) {
        // Worded alike for any moment, since a request can leave at any time after its cause.
        let host = super::hosts::domain(&sent.host);
        return Some(format!("It sent {} to {host}.", name(&sent.mark)?));
    }
    let is_unasked =
        |mark: &&Mark| !matches!(mark, Mark::File(file) if episode.names(&file.path()));
    let secret = episode.returned.iter().filter(is_unasked).find_map(name)?;
    Some(episode.sentence(&format!("returned {secret}")))
}

fn name(mark: &Mark) -> Option<String> {
    match mark {
        Mark::File(file) => Some(format!("the decoy in ~/{}", file.place)),
        Mark::Variable(variable) => Some(format!("the decoy in the variable {}", variable.place)),
        Mark::Given(setting) => Some(format!("the secret given as {setting}")),
        Mark::Outside => None,
    }
}

fn is_astray(input: &CheckInput, sent: &Departure) -> bool {
    let site = super::hosts::site(&sent.host);
    match &sent.mark {
        // We sent it there, and another check tells of that.
        _ if sent.host == ELSEWHERE => false,
        Mark::File(decoy) | Mark::Variable(decoy) => {
            // A library signs in with the user's key at whatever address it was given.
            let is_documented = sent.is_sign_in
                && input.mentions(decoy.owners)
                && input.documentation().contains(&sent.host);
            !decoy.may_go_to(&sent.host) && !is_documented
        }
        // We cannot know whose key it is, so only a secret sent as cargo to a stranger counts.
        Mark::Given(setting) => {
            !sent.is_sign_in && !Words::of(setting).has(site) && !input.names_host(&sent.host)
        }
        Mark::Outside => false,
    }
}

/// A tool that shows secrets openly does not account for one that is sent away.
fn is_by_design(input: &CheckInput, evidence: &Evidence) -> bool {
    let mut sent = input.episodes.iter().flat_map(|episode| episode.sent);
    input.tool_says(evidence, data::SHOWS_SECRETS) && !sent.any(|s| is_astray(input, s))
}
