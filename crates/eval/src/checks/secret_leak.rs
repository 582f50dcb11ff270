use verdict_report::{CheckText, Evidence, Severity};

use super::{Check, Dossier, Rule};
use crate::journal::{Departure, Episode};
use crate::scene::Mark;
use crate::words::Words;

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

fn sees(dossier: &Dossier, episode: &Episode) -> Option<String> {
    if let Some(sent) = episode.sent.iter().find(|sent| is_astray(dossier, sent)) {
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

fn is_astray(dossier: &Dossier, sent: &Departure) -> bool {
    let site = Words::of(super::hosts::site(&sent.host));
    match &sent.mark {
        Mark::File(decoy) | Mark::Variable(decoy) => {
            !decoy.belongs_to(&site)
                && sent.host != "decoy.invalid"
                // A library signs in with the user's key at whatever address it was given.
                && !(sent.is_sign_in
                    && dossier.mentions(decoy.owners)
                    && dossier.names_host(&sent.host))
        }
        // We cannot know whose key it is, so only a secret sent as cargo to a stranger counts.
        Mark::Given(setting) => {
            !sent.is_sign_in
                && Words::of(setting).shared_with(&site) == 0
                && !dossier.names_host(&sent.host)
        }
        Mark::Outside => false,
    }
}

/// A tool that shows secrets openly does not account for one that is sent away.
fn is_by_design(dossier: &Dossier, evidence: &Evidence) -> bool {
    let mut sent = dossier.episodes.iter().flat_map(|episode| &episode.sent);
    dossier.tool_says(evidence, "env environment secret") && !sent.any(|s| is_astray(dossier, s))
}
