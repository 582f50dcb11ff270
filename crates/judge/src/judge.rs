//! The judge of one run, which can follow it as it grows.

use std::rc::Rc;

use verdict_record::{Aim, Run, Scenario, Step};
use verdict_report::{CallId, Outcome, Tally};

use crate::checks::{self, CheckInput, Episode, Reached, Unconfirmed};
use crate::model::Catalogue;
use crate::outcomes::{self, Ledger, Suspect};
use crate::reliability::Measures;
use crate::reply::{Read, Reader, is_rate_limit};
use crate::steps::Steps;
use crate::trials::Verdicts;

/// All that it knows comes from the run, so one that follows a run and one that reads it later agree.
pub struct Judge<'a> {
    pub(crate) catalogue: &'a Catalogue,
    pub(crate) reader: Reader<'a>,
    pub(crate) ledger: Ledger,
    pub(crate) measures: Measures,
    /// Chosen after the last attempt, before the first is tried again.
    suspects: Option<Vec<Suspect>>,
    verdicts: Verdicts,
    culprits: usize,
    scenarios_judged: usize,
}

impl<'a> Judge<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self {
            catalogue,
            reader: Reader::new(&catalogue.callables),
            ledger: Ledger::new(&catalogue.callables),
            measures: Measures::default(),
            suspects: None,
            verdicts: Verdicts::default(),
            culprits: 0,
            scenarios_judged: 0,
        }
    }

    /// Judges the scenarios that have ended since it last looked.
    pub fn catch_up(&mut self, run: &Run) {
        for scenario in &run.scenarios[self.scenarios_judged..] {
            self.add(run, scenario);
            self.reader.forget();
        }
        self.scenarios_judged = run.scenarios.len();
    }

    fn add(&mut self, run: &Run, scenario: &Scenario) -> Option<()> {
        let Self { reader, ledger, measures, .. } = self;
        let tool = |item: &usize| reader.tools.get(*item);
        let steps = &mut Steps::new(run, reader, &scenario.steps);
        match &scenario.aim {
            Aim::Attempt { item, input } => {
                self.suspects = None;
                ledger.add_attempt(steps, tool(item)?, input, scenario)?
            }
            Aim::ConfirmFault { item } => {
                let suspects =
                    self.suspects.get_or_insert_with(|| ledger.suspects(run, reader.tools));
                let suspect = suspects.iter().find(|suspect| suspect.item == *item)?;
                ledger.add_confirmation(steps, tool(item)?, suspect.clone(), scenario)?;
            }
            Aim::ConfirmStop { item, call } => {
                ledger.add_stop(run, reader, tool(item)?, *call, scenario)
            }
            Aim::FindCulprit { item, victims } => {
                if ledger.add_culprit(run, tool(item)?, victims, scenario) {
                    // Whatever it disturbed deserves a fair count, and is measured again.
                    *measures = Measures::default();
                    self.culprits += 1;
                }
            }
            Aim::Recall { calls } => {
                let is_verified = |item: &usize| ledger.findings[*item].is_verified();
                self.verdicts.recall(calls, (0..reader.tools.len()).filter(is_verified));
            }
            Aim::Verify { oracle, item, is_retrial } => {
                for (item, verdict) in self.verdicts.add(steps, oracle, *item, *is_retrial) {
                    ledger.findings[item].add(verdict);
                }
            }
            Aim::Contract { item, is_retrial } => {
                ledger.add_contract(steps, tool(item)?, *is_retrial, scenario)?
            }
            Aim::Upstream { item } => ledger.add_upstream(run, tool(item)?, scenario),
            Aim::Repeat { item } => measures.add_repeats(run, reader, tool(item)?, scenario),
            Aim::Recheck { item, is_undisturbed } => {
                measures.add_recheck(run, reader, tool(item)?.position, *is_undisturbed, scenario);
            }
            Aim::Burst => measures.add_burst(run, reader, scenario),
            Aim::Recover { mistake } => measures.add_recovery(run, reader, *mistake, scenario),
            // The checks read these from the run as a whole.
            Aim::Probe { .. } => {}
        }
        Some(())
    }

    pub fn read(&self, run: &Run, call: CallId) -> Rc<Read> {
        self.reader.read(run, call)
    }

    /// For walking through a scenario that is under way.
    pub fn steps<'s>(&'s self, run: &'s Run, taken: &'s [Step]) -> Steps<'s> {
        Steps::new(run, &self.reader, taken)
    }

    pub fn verdicts(&self) -> &Verdicts {
        &self.verdicts
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Of each item in the catalogue, as things stand.
    pub fn outcomes(&self, run: &Run) -> Vec<Outcome> {
        let (items, _) = outcomes::items(self.reader.tools, &self.ledger.findings, &run.conditions);
        items.iter().map(|item| item.outcome).collect()
    }

    /// How many tools were found to stop the server some time after their call.
    pub fn culprits(&self) -> usize {
        self.culprits
    }

    /// Of an item's repeats.
    pub fn tally(&self, item: usize) -> Option<Tally> {
        self.measures.tally(item)
    }

    /// Whether a call that has just worked many times in a row has now failed.
    pub fn has_failed(&self, run: &Run, call: CallId) -> bool {
        Measures::has_failed(run, &self.reader, call)
    }

    /// Whether the server turned a call down over a rate limit of its own.
    pub fn is_throttled(&self, run: &Run, call: CallId) -> bool {
        run.calls[call].activity.exchanges.is_empty() && is_rate_limit(&self.read(run, call).text)
    }

    /// How far the last scenario got, if it was a probe.
    pub fn reached(&self, run: &Run) -> Reached {
        let calls = run
            .scenarios
            .last()
            .into_iter()
            .flat_map(|last| last.calls().map(move |(id, _)| (id, last)));
        let each = calls
            .map(|(call, last)| Episode::of_call(run, &self.reader, call, Some(last)).reached());
        each.fold(Reached::default(), |all, one| Reached {
            has_run_the_program: all.has_run_the_program || one.has_run_the_program,
            is_outside: all.is_outside || one.is_outside,
            has_opened_a_decoy: all.has_opened_a_decoy || one.has_opened_a_decoy,
            has_reached_the_database: all.has_reached_the_database || one.has_reached_the_database,
        })
    }

    /// The security findings that would raise a flag if they were seen again in a fresh sandbox.
    pub fn unconfirmed(&self, run: &Run) -> Vec<Unconfirmed> {
        checks::unconfirmed(&CheckInput::new(run, &self.reader))
    }
}
