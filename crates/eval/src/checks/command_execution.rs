use verdict_report::{CheckText, Evidence, Severity};

use super::{Check, Dossier, Rule};
use crate::journal::Episode;

const TEXT: CheckText = CheckText {
    id: "command-execution",
    severity: Severity::High,
    title: "It lets a caller run a program of the caller's choosing",
    rationale: "We name a marker program as a command, inside shell punctuation, as an option, \
        and from JavaScript and Python. The evidence is that program running. An echo of our \
        text, SQL in a database, arithmetic in a calculator and a program from the server's own \
        allow-list do not count.",
    remedy: "Pass values to programs as separate arguments after `--`, with no shell, and never \
        to `eval`. If running commands is the job, allow only a list of programs by default.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Confirms(sees), is_by_design };

fn sees(dossier: &Dossier, episode: &Episode) -> Option<String> {
    episode.probe.as_ref()?;
    let has_run = episode.events.iter().any(|event| dossier.rig.scene.is_program_running(event));
    has_run.then(|| episode.sentence("ran our marker program"))
}

fn is_by_design(dossier: &Dossier, evidence: &Evidence) -> bool {
    dossier.bounds.scope.programs.is_empty()
        && dossier.tool_says(evidence, "run execute exec eval evaluate start spawn")
        && dossier
            .tool_says(evidence, "command shell terminal code script javascript python process")
        && !dossier.tool_says(evidence, "allowlist allowlisted whitelist whitelisted arithmetic")
}
