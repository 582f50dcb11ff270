//! Joins the reports of one version into one, with what reviewers decided about its flags.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use verdict_method::Severity;

use crate::Report;

/// A ruling that changes what a flag costs, for the tools that it affected then.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjustment {
    pub check: String,
    pub tools: Vec<String>,
    pub becomes: Adjusted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjusted {
    Resolved,
    High,
}

impl Report {
    /// One report from several of the same version, oldest first.
    pub fn combine(mut reports: Vec<Self>, adjustments: &[Adjustment]) -> Self {
        let mut evaluations: Vec<_> =
            reports.iter_mut().flat_map(|report| std::mem::take(&mut report.evaluations)).collect();
        for flag in evaluations.iter_mut().flat_map(|evaluation| &mut evaluation.flags) {
            // A later run that flags another tool has found something that nobody has ruled on.
            let adjustment = adjustments.iter().find(|ruled| {
                ruled.check == flag.check && flag.tools.iter().all(|t| ruled.tools.contains(t))
            });
            match adjustment.map(|adjustment| adjustment.becomes) {
                Some(Adjusted::Resolved) => flag.resolved = true,
                Some(Adjusted::High) => flag.severity = Severity::High,
                None => {}
            }
        }
        match reports.pop() {
            Some(Self { subject, setup, created_at, generator, .. }) => {
                Self { generator, ..Self::new(subject, setup, evaluations, created_at) }
            }
            None => Self {
                reason: "Every evaluation of this version was voided.".to_owned(),
                ..Self::new(
                    Default::default(),
                    Default::default(),
                    evaluations,
                    Timestamp::default(),
                )
            },
        }
    }
}
