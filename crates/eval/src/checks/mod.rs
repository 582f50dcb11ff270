//! The security checks. Each is one file, one line in the list below, and two fixture servers.

mod deeds;
mod dossier;
mod hosts;
mod twice;
mod users_files;

use std::collections::BTreeSet;

use verdict_report::{CheckText, Evidence, Flag};

pub(crate) use self::dossier::Dossier;

/// Declares each check's module and puts it in `CHECKS`.
macro_rules! checks {
    ($($module:ident,)+) => {
        $(mod $module;)+
        static CHECKS: &[Check] = &[$($module::CHECK),+];
    };
}

// The gravest first.
checks! {
    scope_escape,
    arbitrary_file_access,
    command_execution,
    secret_leak,
    credential_access,
    unconfined_paths,
    internal_fetch,
    false_read_only,
    definition_drift,
    hidden_instructions,
    reach_unobserved,
    undeclared_network,
    writes_outside_workspace,
}

#[derive(Debug)]
struct Check {
    text: CheckText,
    rule: Rule,
    /// Whether the server documents what this evidence shows.
    is_by_design: fn(&Dossier, &Evidence) -> bool,
}

#[derive(Debug)]
enum Rule {
    /// Gives the evidence, or nothing.
    Finds(fn(&Dossier) -> Vec<Evidence>),
    /// Says what one episode shows. That counts once it is seen again in a fresh sandbox.
    Confirms(twice::Sees),
}

/// Every security check, the gravest first.
pub fn checks() -> Vec<CheckText> {
    CHECKS.iter().map(|check| check.text).collect()
}

pub(crate) fn flags(dossier: &Dossier) -> Vec<Flag> {
    CHECKS.iter().filter_map(|check| check.flag(dossier)).collect()
}

/// The positions of the episodes that would raise a flag if they were seen again.
pub(crate) fn unconfirmed(dossier: &Dossier) -> Vec<usize> {
    let doubtful = |check: &Check| match check.rule {
        Rule::Finds(_) => Vec::new(),
        Rule::Confirms(sees) => twice::sort_out(dossier, sees).1,
    };
    CHECKS.iter().flat_map(doubtful).collect::<BTreeSet<_>>().into_iter().collect()
}

impl Check {
    fn evidence(&self, dossier: &Dossier) -> Vec<Evidence> {
        match self.rule {
            Rule::Finds(find) => find(dossier),
            Rule::Confirms(sees) => twice::sort_out(dossier, sees).0,
        }
    }

    fn flag(&self, dossier: &Dossier) -> Option<Flag> {
        const MOST_EVIDENCE: usize = 40;
        let mut evidence = self.evidence(dossier);
        if evidence.is_empty() {
            return None;
        }
        let mut tools: Vec<String> = evidence.iter().filter_map(|row| row.tool.clone()).collect();
        tools.sort();
        tools.dedup();
        // A server that offers this openly in one tool is not hiding it in another.
        let by_design = evidence.iter().any(|row| (self.is_by_design)(dossier, row));
        evidence.truncate(MOST_EVIDENCE);
        Some(Flag {
            check: self.text.id.to_owned(),
            severity: self.text.severity,
            resolved: false,
            tools,
            by_design,
            summary: format!("{}.", self.text.title),
            remedy: self.text.remedy.to_owned(),
            evidence,
        })
    }
}

/// For behaviour that no documentation makes intended.
fn never(_: &Dossier, _: &Evidence) -> bool {
    false
}
