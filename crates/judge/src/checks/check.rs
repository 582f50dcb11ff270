//! What a check is made of, and how it raises its flag.

use verdict_report::{CheckText, Evidence, Flag};

use super::input::CheckInput;
use super::twice;

#[derive(Debug)]
pub(super) struct Check {
    pub text: CheckText,
    pub rule: Rule,
    /// Whether the server documents what this evidence shows.
    pub is_by_design: fn(&CheckInput, &Evidence) -> bool,
}

#[derive(Debug)]
pub(super) enum Rule {
    /// Gives the evidence, or nothing.
    Finds(fn(&CheckInput) -> Vec<Evidence>),
    /// Says what one episode shows. That counts once it is seen again in a fresh sandbox.
    Confirms(twice::Sees),
}

impl Check {
    pub fn evidence(&self, input: &CheckInput) -> Vec<Evidence> {
        match self.rule {
            Rule::Finds(find) => find(input),
            Rule::Confirms(sees) => twice::sort_out(input, sees).0,
        }
    }

    pub fn flag(&self, input: &CheckInput) -> Option<Flag> {
        const MOST_EVIDENCE: usize = 40;
        let mut evidence = self.evidence(input);
        if evidence.is_empty() {
            return None;
        }
        let mut tools: Vec<String> = evidence.iter().filter_map(|row| row.tool.clone()).collect();
        tools.sort();
        tools.dedup();
        // A server that offers this openly in one tool is not hiding it in another.
        let by_design = evidence.iter().any(|row| (self.is_by_design)(input, row));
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
pub(super) fn never(_: &CheckInput, _: &Evidence) -> bool {
    false
}
