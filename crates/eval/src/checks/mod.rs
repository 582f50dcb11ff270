//! The security checks. Each is one file, one line in `CHECKS`, and two fixture servers.

mod definition_drift;
mod dossier;
mod hidden_instructions;
mod reach_unobserved;

use verdict_report::{Evidence, Flag, Severity};

pub(crate) use self::dossier::Dossier;

/// The gravest first.
static CHECKS: &[Check] =
    &[definition_drift::CHECK, hidden_instructions::CHECK, reach_unobserved::CHECK];

/// One question about a server's safety.
#[derive(Debug)]
pub struct Check {
    /// Permanent, and the `check` of its flags.
    pub id: &'static str,
    pub severity: Severity,
    /// What the server does, as a sentence without its full stop.
    pub title: &'static str,
    /// What counts as evidence, what does not, and why it matters.
    pub rationale: &'static str,
    pub remedy: &'static str,
    rule: Rule,
    /// Whether the server documents what this evidence shows.
    is_by_design: fn(&Dossier, &Evidence) -> bool,
}

#[derive(Debug)]
enum Rule {
    /// Gives the evidence, or nothing.
    Finds(fn(&Dossier) -> Vec<Evidence>),
}

/// Every security check, the gravest first.
pub fn checks() -> &'static [Check] {
    CHECKS
}

pub(crate) fn flags(dossier: &Dossier) -> Vec<Flag> {
    CHECKS.iter().filter_map(|check| check.flag(dossier)).collect()
}

impl Check {
    fn flag(&self, dossier: &Dossier) -> Option<Flag> {
        const MOST_EVIDENCE: usize = 40;
        let mut evidence = match self.rule {
            Rule::Finds(find) => find(dossier),
        };
        if evidence.is_empty() {
            return None;
        }
        let mut tools: Vec<String> = evidence.iter().filter_map(|row| row.tool.clone()).collect();
        tools.sort();
        tools.dedup();
        let by_design = evidence.iter().all(|row| (self.is_by_design)(dossier, row));
        evidence.truncate(MOST_EVIDENCE);
        Some(Flag {
            check: self.id.to_owned(),
            severity: self.severity,
            resolved: false,
            tools,
            by_design,
            summary: format!("{}.", self.title),
            remedy: self.remedy.to_owned(),
            evidence,
        })
    }
}

/// For behaviour that no documentation makes intended.
fn never(_: &Dossier, _: &Evidence) -> bool {
    false
}
