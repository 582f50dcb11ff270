//! What a maintainer must be told before it is published.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::disclosure::{EXPLOITABLE_WINDOW_DAYS, WINDOW_DAYS};

const FAILING_GRADE: &str = "a grade of F";
const FUNCTIONAL_FAIL: &str = "a functional fail";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Finding {
    /// A failing result, or a check's high flag in whichever tools, as 0.1.0 stored one.
    Named(String),
    /// A high flag, in one tool or in the server as a whole.
    Flag { check: String, tool: Option<String>, documented: bool },
}

impl Finding {
    pub fn failing_grade() -> Self {
        Self::Named(FAILING_GRADE.to_owned())
    }

    pub fn functional_fail() -> Self {
        Self::Named(FUNCTIONAL_FAIL.to_owned())
    }

    fn name(&self) -> &str {
        match self {
            Self::Named(name) | Self::Flag { check: name, .. } => name,
        }
    }

    /// Whether someone who was told of this has nothing to learn from the other.
    fn covers(&self, other: &Self) -> bool {
        self.name() == other.name()
            && match (self, other) {
                (Self::Named(_), _) => true,
                (Self::Flag { .. }, Self::Named(_)) => false,
                (
                    Self::Flag { tool, documented, .. },
                    Self::Flag { tool: theirs, documented: also, .. },
                ) => (tool == theirs || theirs.is_none()) && (!documented || *also),
            }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings(BTreeSet<Finding>);

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, more: impl IntoIterator<Item = Finding>) {
        self.0.extend(more);
    }

    /// Those of these that are news to someone who was told the others.
    pub fn beyond(&self, told: &Self) -> Self {
        let is_news = |finding: &&Finding| !told.0.iter().any(|known| known.covers(finding));
        self.0.iter().filter(is_news).cloned().collect()
    }

    /// Whether each of these is still among the others.
    pub fn stand_in(&self, now: &Self) -> bool {
        self.0.iter().all(|then| now.0.iter().any(|now| now.covers(then) || then.covers(now)))
    }

    /// `a grade of F`, `a functional fail`, and the check of each flag.
    pub fn names(&self) -> BTreeSet<String> {
        self.0.iter().map(|finding| finding.name().to_owned()).collect()
    }

    pub fn checks(&self) -> BTreeSet<String> {
        let flags = self.0.iter().filter(|finding| matches!(finding, Finding::Flag { .. }));
        flags.map(|flag| flag.name().to_owned()).collect()
    }

    pub fn window_days(&self) -> u32 {
        match self
            .0
            .iter()
            .any(|finding| matches!(finding, Finding::Flag { documented: false, .. }))
        {
            true => EXPLOITABLE_WINDOW_DAYS,
            false => WINDOW_DAYS,
        }
    }
}

impl FromIterator<Finding> for Findings {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self(findings.into_iter().collect())
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::collections::btree_set::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
