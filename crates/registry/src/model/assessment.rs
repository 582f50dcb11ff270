//! Where a version stands now: its evidence with the rulings applied, scored afresh.

use std::collections::BTreeSet;

use jiff::Timestamp;
use uuid::Uuid;
use verdict_report::{Adjusted, Adjustment, Functional, Grade, Report, Severity};

use super::case::Case;
use super::disclosure::{EXPLOITABLE_WINDOW_DAYS, WINDOW_DAYS};
use super::wire;
use super::wire::{Decision, Release, Ruling, Run};
use crate::{Error, Launch, Result};

/// The findings that are not flags. A flag's finding is the name of its check.
const FAILING_GRADE: &str = "a grade of F";
const FUNCTIONAL_FAIL: &str = "a functional fail";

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
    rulings: Vec<Ruling>,
}

impl Assessment {
    /// `stored` are the version's finished evaluations, oldest first.
    pub fn new(case: &Case, stored: Vec<StoredRun>) -> Result<Self> {
        let (mut runs, mut counted, mut latest) = (Vec::new(), Vec::new(), None);
        for StoredRun { id, mut launch, finished_at, summary, voided } in stored {
            launch.target = launch.target.at(&case.version).unwrap_or(launch.target);
            let evaluation = summary.evaluations.first();
            let measured = evaluation.filter(|_| voided.is_none());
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
        let rulings = case.state.rulings.clone();
        let mut report = combine(counted, &rulings);
        if report.evaluations.is_empty() {
            report.subject = subject;
        }
        Ok(Self { report, runs, launch, rulings })
    }

    /// The report with every call in it, from the whole reports of the evaluations that count.
    pub fn with_calls(&self, reports: Vec<Report>) -> Report {
        Report { subject: self.report.subject.clone(), ..combine(reports, &self.rulings) }
    }

    /// What must be disclosed before it is published.
    pub fn findings(&self) -> BTreeSet<String> {
        let report = &self.report;
        let is_f = report.score.as_ref().is_some_and(|score| score.grade == Grade::F);
        let fails = report.evaluations.iter().any(|e| e.functional == Some(Functional::Fail));
        let others = [is_f.then_some(FAILING_GRADE), fails.then_some(FUNCTIONAL_FAIL)];
        let flags = self.open_high_flags().map(|flag| flag.check.as_str());
        flags.chain(others.into_iter().flatten()).map(str::to_owned).collect()
    }

    pub fn window_days(&self) -> u32 {
        // A fix in a later version leaves this one as easy to exploit.
        let is_fixed =
            |check| self.rulings.iter().any(|r| r.check == check && r.fixed_in.is_some());
        let mut high = self.flags().filter(|flag| flag.severity == Severity::High);
        match high.any(|flag| !flag.by_design && (!flag.resolved || is_fixed(&*flag.check))) {
            true => EXPLOITABLE_WINDOW_DAYS,
            false => WINDOW_DAYS,
        }
    }

    pub fn flags(&self) -> impl Iterator<Item = &verdict_report::Flag> {
        self.report.evaluations.iter().flat_map(|evaluation| &evaluation.flags)
    }

    pub fn open_high_flags(&self) -> impl Iterator<Item = &verdict_report::Flag> {
        self.flags().filter(|flag| flag.severity == Severity::High && !flag.resolved)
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
        let verdict_report::Coverage { judged, total, provisional } = report.coverage;
        let coverage = wire::Coverage { judged, total, provisional };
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
        let is_dismissed = |check: &str| {
            self.rulings.iter().any(|r| r.check == check && r.decision == Decision::Dismiss)
        };
        let flags = report.flags().into_iter().map(|(_, flag)| wire::Flag {
            check: flag.check.clone(),
            severity: flag.severity,
            resolved: flag.resolved,
            dismissed: flag.resolved && is_dismissed(&flag.check),
            by_design: flag.by_design,
            summary: flag.summary.clone(),
            tools: flag.tools.clone(),
        });
        Release {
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
