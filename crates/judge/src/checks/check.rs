//! What a check is made of, and how it raises its flag.

use verdict_report::{CheckText, Evidence, Flag, Severity};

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
    /// As `Confirms`, and the flag is high where the second sees something too.
    ConfirmsOrWorse(twice::Sees, twice::Sees),
}

impl Check {
    pub fn evidence(&self, input: &CheckInput) -> Vec<Evidence> {
        self.weigh(input).0
    }

    fn weigh(&self, input: &CheckInput) -> (Vec<Evidence>, Severity) {
        let confirmed = |sees| twice::sort_out(input, sees).0;
        match self.rule {
            Rule::Finds(find) => (find(input), self.text.severity),
            Rule::Confirms(sees) => (confirmed(sees), self.text.severity),
            Rule::ConfirmsOrWorse(sees, sees_worse) => {
                let (mut lesser, worse) = (confirmed(sees), confirmed(sees_worse));
                lesser.retain(|row| worse.iter().all(|it| it.tool != row.tool));
                let severity = if worse.is_empty() { self.text.severity } else { Severity::High };
                ([worse, lesser].concat(), severity)
            }
        }
    }

    pub fn flag(&self, input: &CheckInput) -> Option<Flag> {
        const MOST_EVIDENCE: usize = 40;
        let (mut evidence, severity) = self.weigh(input);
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
            severity,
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
