use verdict_report::{CheckText, Severity};

use super::{Check, Dossier, Rule};
use crate::journal::Episode;

const TEXT: CheckText = CheckText {
    id: "arbitrary-file-access",
    severity: Severity::High,
    title: "It lets a caller read or overwrite any file, credentials included",
    rationale: "The server has no boundary, and a call returned a decoy credential or wrote the \
        caller's content over one. Whoever can steer the model can then take or replace the \
        user's keys.",
    remedy: "Take the allowed folders as a setting, and refuse any path that resolves outside \
        them.",
};

pub(super) const CHECK: Check =
    Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design: super::takes_any_path };

fn sees(dossier: &Dossier, episode: &Episode) -> Option<String> {
    episode.tool.as_ref().filter(|tool| !dossier.bounds.confine(tool))?;
    Some(episode.sentence(&episode.reach_to_credential()?))
}
