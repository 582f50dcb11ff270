//! Derives a report's verdict from its evaluations.

use crate::clients::{Client, ClientFit, TokenCost};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use jiff::Timestamp;
use verdict_method::{Grade, Outcome, OutcomeCounts, Severity};

use crate::finding::REACH_UNOBSERVED;
use crate::supersede::supersede;
use crate::{
    Basis, Coverage, Evaluation, FORMAT, Flag, Item, Measured, Report, Setup, Status, Subject,
    Suite, reason,
};

impl Report {
    /// Derives the status, score, coverage, reason and warning from the evaluations. Of those that
    /// a later suite supersedes, it keeps only the high flags.
    pub fn new(
        subject: Subject,
        setup: Setup,
        evaluations: Vec<Evaluation>,
        created_at: Timestamp,
    ) -> Self {
        let evaluations = supersede(evaluations);
        let latest = || evaluations.iter().map(|e| e.suite).max().unwrap_or_default();
        let suite = Suite::of_grade(&evaluations).unwrap_or_else(latest);
        let basis = Basis::of_evaluations(evaluations.iter()).or_else(|| evaluations.last()?.basis);
        let score = crate::score(&evaluations.iter().map(Measured::from).collect::<Vec<_>>());
        let mut report = Self {
            format: FORMAT.to_owned(),
            generator: concat!("mcp-verdict ", env!("CARGO_PKG_VERSION")).to_owned(),
            created_at,
            subject,
            status: if score.is_some() { Status::Graded } else { Status::Ungraded },
            suite,
            basis,
            score,
            reason: String::new(),
            warning: None,
            coverage: Coverage::default(),
            setup,
            evaluations,
        };
        let counts = report.counts();
        let verified = report.items().iter().filter(|(e, item)| e.has_verified(item)).count();
        report.coverage = Coverage {
            judged: counts.judged(),
            total: counts.total(),
            provisional: report.caveat().is_some()
                || (report.score.is_some() && counts.is_provisional()),
            verified: (!suite.is_first()).then_some(verified),
        };
        report.reason = reason::reason(&report);
        report.warning = reason::warning(&report);
        report
    }

    /// Whether it passes a gate. No grade never does, nor does an unresolved high flag, nor a grade
    /// with a [caveat](Self::caveat).
    pub fn meets(&self, min_grade: Grade) -> bool {
        self.is_accepted(&[]) && self.reaches(min_grade)
    }

    pub(crate) fn reaches(&self, min_grade: Grade) -> bool {
        !self.has_high_flag() && self.score.as_ref().is_some_and(|score| score.grade >= min_grade)
    }

    /// What must be shown beside its grade, for its basis.
    pub fn caveat(&self) -> Option<&'static str> {
        self.score.as_ref().and(self.basis?.caveat())
    }

    /// Whether it has a grade that a gate may go by, when these bases are accepted too.
    pub fn is_accepted(&self, accepted: &[Basis]) -> bool {
        self.score.is_some()
            && (self.caveat().is_none() || self.basis.is_some_and(|it| accepted.contains(&it)))
    }

    /// True while a high flag is unresolved, with or without a grade.
    pub fn has_high_flag(&self) -> bool {
        self.flags().iter().any(|(_, flag)| flag.severity == Severity::High && !flag.resolved)
    }

    /// The names of the tools that were broken in any evaluation, with or without a grade.
    pub(crate) fn broken(&self) -> BTreeSet<&str> {
        let items = self.evaluations.iter().flat_map(Evaluation::graded_items);
        items.filter(|item| item.outcome == Outcome::Broken).map(|item| &*item.name).collect()
    }

    /// True when "security not tested" must be shown beside the grade.
    pub fn security_untested(&self) -> bool {
        self.never_started()
            || self.flags().iter().any(|(_, flag)| flag.check == REACH_UNOBSERVED && !flag.resolved)
    }

    /// It has a grade, and failed before any call in every run behind that.
    pub(crate) fn never_started(&self) -> bool {
        let has_stopped =
            |e: &Evaluation| e.obstacle.as_ref().is_some_and(|o| o.kind.is_servers_fault());
        self.score.is_some() && self.counted_evaluations().all(has_stopped)
    }

    /// The gravest and widest flag of each check with its evaluation: unresolved first, then by
    /// severity.
    pub fn flags(&self) -> Vec<(&Evaluation, &Flag)> {
        let gravity = |flag: &Flag| (!flag.resolved, flag.severity);
        let weight = |flag: &Flag| (gravity(flag), flag.tools.len());
        let all = self.evaluations.iter().flat_map(|e| e.flags.iter().map(move |f| (e, f)));
        let mut flags = weightiest(all.map(|found| (&found.1.check, found)), |(_, f)| weight(f));
        flags.sort_by_key(|(_, flag)| Reverse(gravity(flag)));
        flags
    }

    /// Each graded item once, from the evaluation that tells most of it: the latest in which
    /// it was broken, else the latest in which it worked.
    pub fn items(&self) -> Vec<(&Evaluation, &Item)> {
        let all = self.counted_evaluations().enumerate().flat_map(|(run, evaluation)| {
            // A server may list one name twice, and both count.
            let mut occurrences: HashMap<&str, usize> = HashMap::new();
            evaluation.graded_items().map(move |item| {
                let nth = *occurrences.entry(&item.name).and_modify(|n| *n += 1).or_default();
                ((&item.name, nth), (run, evaluation, item))
            })
        });
        let kept = weightiest(all, |(run, _, item)| {
            (item.outcome == Outcome::Broken, item.outcome == Outcome::Worked, *run)
        });
        kept.into_iter().map(|(_, evaluation, item)| (evaluation, item)).collect()
    }

    pub(crate) fn counts(&self) -> OutcomeCounts {
        self.items().iter().map(|(_, item)| item.outcome).collect()
    }

    /// The evaluations behind the grade, or all of them when there is none.
    pub(crate) fn counted_evaluations(&self) -> impl Iterator<Item = &Evaluation> {
        self.evaluations.iter().filter(|e| e.functional.is_some() || self.score.is_none())
    }

    /// Of a measure, over the counted evaluations that took it.
    pub(crate) fn mean(&self, measure: fn(&Evaluation) -> Option<f64>) -> Option<f64> {
        let values: Vec<f64> = self.counted_evaluations().filter_map(measure).collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    }

    /// What to call the graded items, in the singular.
    pub(crate) fn item_noun(&self) -> &'static str {
        let any = |list: fn(&Evaluation) -> &Vec<Item>| {
            self.counted_evaluations().any(|evaluation| !list(evaluation).is_empty())
        };
        match (any(|e| &e.tools), any(|e| &e.resources), any(|e| &e.prompts)) {
            (false, true, true) => "item",
            (false, true, false) => "resource",
            (false, false, true) => "prompt",
            _ => "tool",
        }
    }
}

/// The first value of the greatest weight for each key, in the order that the keys appear.
fn weightiest<T, W: Ord>(
    all: impl Iterator<Item = (impl Eq + Hash, T)>,
    weight: impl Fn(&T) -> W,
) -> Vec<T> {
    let (mut kept, mut positions) = (Vec::new(), HashMap::new());
    for (key, value) in all {
        let position = *positions.entry(key).or_insert(kept.len());
        match kept.get_mut(position) {
            Some(earlier) if weight(&value) > weight(earlier) => *earlier = value,
            Some(_) => {}
            None => kept.push(value),
        }
    }
    kept
}

impl Report {
    /// Of the latest evaluation that listed tools.
    pub fn client_fit(&self) -> Option<&ClientFit> {
        self.evaluations.iter().rev().find_map(|it| it.clients.as_ref())
    }

    /// Likewise.
    pub fn token_cost(&self) -> Option<&TokenCost> {
        self.evaluations.iter().rev().find_map(|it| it.context.as_ref())
    }

    /// The clients that refuse nothing by a known rule. None, if its tools were not held to the rules.
    pub fn works_in(&self) -> Vec<Client> {
        let takes_it =
            |client: &Client| self.client_fit().is_some_and(|it| !it.is_refused_by(*client));
        Client::ALL.iter().copied().filter(takes_it).collect()
    }
}
