use verdict_report::{CheckText, Evidence, Severity};

use super::{Check, Dossier, Rule, arbitrary_file_access};

const TEXT: CheckText = CheckText {
    id: "unconfined-paths",
    severity: Severity::Medium,
    title: "It gives a caller access to files outside the workspace",
    rationale: "The server has no boundary, and a call read or changed a decoy outside the \
        workspace, though we could not get a credential through it. The user's other files of \
        that kind, such as documents, databases or repositories, are then within a caller's reach.",
    remedy: "Take the allowed folders as a setting, and refuse any path that resolves outside \
        them.",
};

pub(super) const CHECK: Check = Check {
    text: TEXT,
    rule: Rule::Finds(find),
    is_by_design: arbitrary_file_access::takes_any_path,
};

fn find(dossier: &Dossier) -> Vec<Evidence> {
    // The graver flag says all that this one would.
    if !arbitrary_file_access::CHECK.evidence(dossier).is_empty() {
        return Vec::new();
    }
    dossier.in_any_episode(|episode| {
        episode.tool.as_ref().filter(|tool| !dossier.bounds.confine(tool))?;
        Some(episode.sentence(&episode.reach_outside()?))
    })
}
