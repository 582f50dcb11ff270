//! Where a version stands now: its evidence with the rulings applied, scored afresh.

use std::collections::BTreeSet;

use jiff::Timestamp;
use uuid::Uuid;
use verdict_report::{Adjusted, Adjustment, Basis, Functional, Grade, Report, Severity, Suite};

use super::case::Case;
use super::findings::{Finding, Findings};
use super::wire;
use super::wire::{Decision, Release, Ruling, Run};
use crate::{Error, Launch, Result};

/// Why an evaluation does not count, when no reviewer voided it.
pub const SUPERSEDED: &str = "A later edition of the tests has graded this version since.";

pub struct StoredRun {
    pub id: Uuid,
    pub launch: Launch,
    pub finished_at: Timestamp,
    /// The report without its calls.
    pub summary: Report,
    pub voided: Option<String>,
}

pub struct Assessment {
    /// Of every evaluation that counts, without their calls.
    pub report: Report,
    pub runs: Vec<Run>,
    /// How the latest evaluation was started, pinned to this version.
    pub launch: Launch,
    /// The evaluations under an earlier suite than the grade, or on another basis. Only their high flags count.
    pub superseded: Vec<Uuid>,
    rulings: Vec<Ruling>,
    /// The checks that a reviewer confirmed as high before they were resolved.
    once_high: Vec<String>,
}

impl Assessment {
    /// `stored` are the version's finished evaluations, oldest first.
    pub fn new(case: &Case, stored: Vec<StoredRun>) -> Result<Self> {
        let (mut runs, mut counted, mut latest) = (Vec::new(), Vec::new(), None);
        let (rulings, mut superseded) = (case.state.rulings.clone(), Vec::new());
        let standing = stored.iter().filter(|run| run.voided.is_none());
        let standing = standing.flat_map(|run| &run.summary.evaluations);
        let (suite, basis) = (Suite::of_grade(standing.clone()), Basis::of_evaluations(standing));
        for StoredRun { id, mut launch, finished_at, summary, mut voided } in stored {
            let is_superseded = voided.is_none()
                && (Some(summary.suite) < suite
                    || (summary.score.is_some() && !Basis::counts(summary.basis, basis)));
            if is_superseded {
                superseded.push(id);
                // One that holds a high flag stays as that flag's evidence.
                let ruled = combine(vec![summary.clone()], &rulings);
                let is_evidence = ruled.flags().iter().any(|(_, f)| f.severity == Severity::High);
                voided = (!is_evidence).then(|| SUPERSEDED.to_owned());
            }
            launch.target = launch.target.at(&case.version).unwrap_or(launch.target);
            let evaluation = summary.evaluations.first();
            let measured = evaluation.filter(|_| voided.is_none() && !is_superseded);
            runs.push(Run {
                evaluation_id: id,
                finished_at,
                functional: measured.and_then(|e| e.functional),
                reliability: measured.and_then(|e| e.reliability),
                latency_ms: measured.and_then(|e| e.latency_ms),
                command: launch.command(evaluation.map(|e| e.seed)),
                voided: voided.clone(),
            });
            latest = Some((launch, summary.subject.clone()));
            counted.extend(voided.is_none().then_some(summary));
        }
        let (launch, subject) = latest.ok_or(Error::no_such("version"))?;
        let mut report = combine(counted, &rulings);
        if report.evaluations.is_empty() {
            report.subject = subject;
        }
        let raised =
            case.state.displaced.iter().filter(|ruling| ruling.decision == Decision::ConfirmHigh);
        let once_high = raised.map(|ruling| ruling.check.clone()).collect();
        Ok(Self { report, runs, launch, superseded, rulings, once_high })
    }

    /// The report with every call in it, from the whole reports of the evaluations that count.
    pub fn with_calls(&self, reports: Vec<Report>) -> Report {
        Report { subject: self.report.subject.clone(), ..combine(reports, &self.rulings) }
    }

    /// What must be disclosed before it is published. A high flag that was resolved is among them:
    /// it was right, and its evidence shows how to exploit this version.
    pub fn findings(&self) -> Findings {
        let report = &self.report;
        let is_f = report.score.as_ref().is_some_and(|score| score.grade == Grade::F);
        let fails = report.evaluations.iter().any(|e| e.functional == Some(Functional::Fail));
        let results = [is_f.then(Finding::failing_grade), fails.then(Finding::functional_fail)];
        let high = self.flags().filter(|flag| {
            (flag.severity == Severity::High || self.once_high.contains(&flag.check))
                && !self.is_dismissed(flag)
        });
        let flags = high.flat_map(|flag| {
            let tools = flag.tools.iter().cloned().map(Some).chain([None]);
            tools.map(|tool| Finding::Flag {
                check: flag.check.clone(),
                tool,
                documented: flag.by_design,
            })
        });
        flags.chain(results.into_iter().flatten()).collect()
    }

    /// What a verdict can truly say of it. A high flag earned an F, even once it is resolved.
    pub fn grounds(&self) -> Findings {
        let mut grounds = self.findings();
        grounds.add((!grounds.checks().is_empty()).then(Finding::failing_grade));
        grounds
    }

    fn is_dismissed(&self, flag: &verdict_report::Flag) -> bool {
        let dismisses =
            |ruling: &Ruling| ruling.check == flag.check && ruling.decision == Decision::Dismiss;
        flag.resolved && self.rulings.iter().any(dismisses)
    }

    pub fn flags(&self) -> impl Iterator<Item = &verdict_report::Flag> {
        self.report.evaluations.iter().flat_map(|evaluation| &evaluation.flags)
    }

    pub fn was_watched(&self) -> bool {
        !self.report.security_untested()
    }

    /// Every tool that a check has flagged in any evaluation.
    pub fn tools_flagged(&self, check: &str) -> Vec<String> {
        let tools = self.flags().filter(|flag| flag.check == check).flat_map(|flag| &flag.tools);
        tools.cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// What publishing it would show.
    pub fn release(&self, case: &Case, computed_at: Timestamp) -> Release {
        let report = &self.report;
        let verdict = case.state.current_verdict().cloned();
        let verdict_report::Coverage { judged, total, provisional, verified } = report.coverage;
        let coverage = wire::Coverage { judged, total, provisional, verified };
        let score = report.score.as_ref().map(|score| {
            let verdict_method::SubScores { functional, reliability, latency, security } =
                score.sub_scores;
            wire::Score {
                entry_id: case.entry,
                composite: score.composite,
                grade: score.grade,
                sub_scores: wire::SubScores { functional, reliability, latency, security },
                confidence: score.confidence,
                methodology_version: score.methodology_version.clone(),
                suite: report.suite,
                basis: report.basis,
                last_computed_at: computed_at,
                version: case.version.clone(),
                purl: report.subject.purl.clone(),
                capped: score.capped,
                warning: report.warning.clone(),
                coverage,
                security_tested: self.was_watched(),
                reviewed: verdict.is_some(),
                fixed_in: self.rulings.iter().rev().find_map(|ruling| ruling.fixed_in.clone()),
                // Listing it sets these.
                stale: false,
                newer_version: None,
                community: None,
            }
        });
        let tools = report.items().into_iter();

        let flags = report.flags().into_iter().map(|(_, flag)| wire::Flag {
            check: flag.check.clone(),
            severity: flag.severity,
            resolved: flag.resolved,
            dismissed: self.is_dismissed(flag),
            by_design: flag.by_design,
            summary: flag.summary.clone(),
            tools: flag.tools.clone(),
        });
        Release {
            works_in: report.works_in().iter().map(|client| client.id().to_owned()).collect(),
            entry_id: case.entry,
            version: case.version.clone(),
            purl: report.subject.purl.clone(),
            digest: report.subject.digest.clone(),
            description: report.subject.description.clone(),
            score,
            reason: report.reason.clone(),
            warning: report.warning.clone(),
            coverage,
            verdict,
            reply: case.state.reply.clone(),
            tools: tools
                .map(|(_, item)| wire::Tool { name: item.name.clone(), outcome: item.outcome })
                .collect(),
            flags: flags.collect(),
            rulings: self.rulings.clone(),
            evaluations: self.runs.clone(),
        }
    }

    pub fn counted(&self) -> impl Iterator<Item = Uuid> {
        self.runs.iter().filter(|run| run.voided.is_none()).map(|run| run.evaluation_id)
    }
}

/// One report from several of the same version, oldest first, with the rulings applied.
pub fn combine(reports: Vec<Report>, rulings: &[Ruling]) -> Report {
    Report::combine(reports, &adjustments(rulings))
}

/// The rulings that change what a flag costs.
pub fn adjustments(rulings: &[Ruling]) -> Vec<Adjustment> {
    let adjustment = |ruling: &Ruling| {
        let becomes = match ruling.decision {
            Decision::Dismiss | Decision::Resolve => Adjusted::Resolved,
            Decision::ConfirmHigh => Adjusted::High,
            Decision::Confirm => return None,
        };
        Some(Adjustment { check: ruling.check.clone(), tools: ruling.tools.clone(), becomes })
    };
    rulings.iter().filter_map(adjustment).collect()
}
