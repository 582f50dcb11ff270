//! What the trials so far have shown, and which of them deserve a retrial.

use verdict_record::Recalled;
use verdict_report::CallId;

use super::trial::{Conclusion, Known, Trial};
use super::{
    catalogue, computing, drawing, files, known_data, options, repository, store, storing, web,
};
use crate::model::Callable;
use crate::oracles::Proof;
use crate::reply::Fault;
use crate::steps::Steps;

type Oracle = for<'a> fn(&mut Trial<'_, 'a>, &'a Callable) -> Option<()>;

/// In running order. Those that leave a server crowded or disturbed come last.
pub const ORACLES: Oracles = Oracles(&[
    ("file-reading", files::reading::check),
    ("folder-listing", files::listing::check),
    ("file-sizes", files::sizes::check),
    ("file-finding", files::finding::check),
    ("file-writing", files::writing::check),
    ("file-editing", files::editing::check),
    ("file-moving", files::moving::check),
    ("documents", files::documents::check),
    ("styles", files::styles::check),
    ("cells", files::cells::check),
    ("drawing", drawing::check),
    ("dry-run", files::rehearsal::check),
    ("time-zones", computing::zones::check),
    ("units", computing::units::check),
    ("known-answer", computing::known::check),
    ("inverse", computing::inverse::check),
    ("program", computing::programs::check),
    ("fetching", web::fetching::check),
    ("acting", web::acting::check),
    ("repository", repository::check),
    ("read-back", store::read_back::check),
    ("getting", store::getting::check),
    ("paging", store::paging::check),
    ("cursors", store::cursors::check),
    ("search", store::search::check),
    ("filter", store::filter::check),
    ("count", store::count::check),
    ("update", store::update::check),
    ("choice", store::choice::check),
    ("removal", store::removal::check),
    ("catalogue", catalogue::check),
    ("known-data", known_data::check),
    ("refusal", store::refusal::check),
    ("storing", storing::check),
    ("idempotence", store::idempotence::check),
    ("at-once", store::at_once::check),
    ("options", options::check),
    ("restart", store::restart::check),
]);

pub struct Oracles(&'static [(&'static str, Oracle)]);

impl Oracles {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(name, _)| *name)
    }
}

#[derive(Default)]
pub struct Verdicts {
    known: Known,
    doubts: Vec<Doubt>,
}

/// A fault that a trial found once.
struct Doubt {
    oracle: &'static str,
    /// The item that the trial began with.
    about: usize,
    blamed: usize,
    fault: Fault,
    calls: Vec<CallId>,
}

/// What a trial adds to one item's findings.
pub(crate) enum Verdict {
    Right { how: String, calls: Vec<CallId> },
    Doubted,
    Broken { fault: Fault, calls: Vec<CallId> },
}

impl Verdicts {
    pub(crate) fn recall(&mut self, calls: &[Recalled], verified: impl Iterator<Item = usize>) {
        self.known.verified.extend(verified);
        self.known.arguments =
            calls.iter().map(|call| (call.item, call.arguments.clone())).collect();
    }

    /// Walks through a trial, for the steps that it wants.
    pub fn walk(&self, steps: &mut Steps, oracle: &str, item: usize, is_retrial: bool) {
        self.conclusions(steps, oracle, item, is_retrial);
    }

    fn conclusions(
        &self,
        steps: &mut Steps,
        oracle: &str,
        item: usize,
        is_retrial: bool,
    ) -> Option<Vec<Conclusion>> {
        let (_, check) = ORACLES.0.iter().find(|(name, _)| *name == oracle)?;
        let tool = steps.tools().get(item)?;
        let bytes = oracle.bytes().chain(item.to_le_bytes()).chain([u8::from(is_retrial)]);
        let salt = bytes
            .fold(steps.run.seed, |salt, byte| salt.wrapping_mul(257).wrapping_add(byte.into()));
        let mut trial = Trial::new(steps, &self.known, salt, is_retrial);
        check(&mut trial, tool);
        Some(trial.conclusions)
    }

    pub(crate) fn add(
        &mut self,
        steps: &mut Steps,
        oracle: &str,
        about: usize,
        is_retrial: bool,
    ) -> Vec<(usize, Verdict)> {
        let Some(oracle) = ORACLES.names().find(|name| *name == oracle) else { return Vec::new() };
        let conclusions = self.conclusions(steps, oracle, about, is_retrial).unwrap_or_default();
        let verdict = |Conclusion { item, proof, calls }| match proof {
            Proof::Right(how) => {
                self.known.verified.insert(item);
                Some((item, Verdict::Right { how, calls }))
            }
            Proof::Wrong(fault) if is_retrial => {
                let is_same = |it: &&Doubt| {
                    (it.oracle, it.about, it.blamed, it.fault.cause)
                        == (oracle, about, item, fault.cause)
                };
                let first = self.doubts.iter().find(is_same)?;
                let calls = first.calls.iter().chain(calls.first()).copied().collect();
                Some((item, Verdict::Broken { fault: first.fault.clone(), calls }))
            }
            Proof::Wrong(fault) => {
                self.doubts.push(Doubt { oracle, about, blamed: item, fault, calls });
                Some((item, Verdict::Doubted))
            }
            Proof::Unknown | Proof::Done => None,
        };
        conclusions.into_iter().filter_map(verdict).collect()
    }

    /// The first trial that doubted each item: its oracle, and the item that it began with.
    pub fn retrials(&self) -> Vec<(&'static str, usize)> {
        let is_first = |(at, doubt): &(usize, &Doubt)| {
            self.doubts[..*at].iter().all(|it| it.blamed != doubt.blamed)
        };
        let mut trials: Vec<_> = self
            .doubts
            .iter()
            .enumerate()
            .filter(is_first)
            .map(|(_, it)| (it.oracle, it.about))
            .collect();
        trials.dedup();
        trials
    }
}
