//! Holding each tool that answered to its promises, in the trials that the judge's oracles want.

use std::time::Duration;

use verdict_judge::model::Role;
use verdict_judge::trials::ORACLES;
use verdict_provision::Watch;
use verdict_record::{Aim, Recalled};
use verdict_report::Phase;

use super::explorer::Explorer;
use crate::budget::Work;
use crate::error::Halt;
use crate::progress::Progress;
use crate::scenario::{Play, Replayer, Runner, ScriptCall};
use crate::session::Session;

/// A trial makes many calls, so a slower tool is left out.
const SLOWEST: Duration = Duration::from_secs(2);
/// A call that takes longer ends its trial, and is not held against the tool.
const PATIENCE: Duration = Duration::from_secs(6);
/// How often the server may stop before the trials are given up.
const MOST_STOPS: usize = 2;

impl<'a> Explorer<'a> {
    /// `spare` gives a fresh sandbox that was started beforehand, if there is one.
    pub fn verify(&mut self, spare: impl FnOnce() -> Option<Session<'a>>) -> Result<(), Halt> {
        let runner = self.runner;
        let calls = self.calls_that_answered();
        let mut stops = 0;
        // It is left to the later phases, which look for the cause.
        if calls.is_empty() || !self.session.is_usable() {
            return Ok(());
        }
        let has_ended = self.script.iter().any(|step| self.tools[step.tool].role == Role::Finish);
        let mut own = has_ended.then(|| self.fresh_session(&calls)).transpose()?;
        if own.is_none() {
            self.make_again_what_was_removed(&calls)?;
        }
        (runner.progress)(Progress::Step("Checking that the tools do what they say".to_owned()));
        let trials =
            ORACLES.names().flat_map(|oracle| calls.iter().map(move |call| (oracle, call.tool)));
        for (oracle, item) in trials.take_while(|_| !runner.is_too_late_for(Work::Verifying)) {
            let session = own.as_mut().unwrap_or(&mut self.session);
            if hold_trial(runner, session, oracle, item, false)? && !session.is_usable() {
                stops += 1;
                if own.is_none() {
                    self.find_late_culprit()?;
                }
                if stops == MOST_STOPS {
                    break;
                }
                own = Some(self.fresh_session(&calls)?);
            }
        }
        drop(own);
        self.hold_retrials(&calls, spare)
    }

    fn hold_retrials(
        &mut self,
        calls: &[ScriptCall],
        spare: impl FnOnce() -> Option<Session<'a>>,
    ) -> Result<(), Halt> {
        let runner = self.runner;
        let retrials = runner.ask(|judge, _| judge.verdicts().retrials());
        let spare = (!retrials.is_empty()).then(spare).flatten();
        let mut session = spare.map(|spare| self.caught_up(spare, calls)).transpose()?;
        for (oracle, item) in retrials {
            if runner.is_too_late_for(Work::Confirming) {
                break;
            }
            (runner.progress)(Progress::Step(
                "Trying each fault again in a fresh sandbox".to_owned(),
            ));
            let mut fresh = match session.take_if(|session| session.is_usable()) {
                Some(session) => session,
                None => self.fresh_session(calls)?,
            };
            hold_trial(runner, &mut fresh, oracle, item, true)?;
            session = Some(fresh);
        }
        self.retire_broken_tools();
        Ok(())
    }

    /// Each tool's best call, or else one that was answered with nothing, which a trial may yet explain.
    fn calls_that_answered(&self) -> Vec<ScriptCall> {
        let best = self.script.iter().filter(|step| step.is_best);
        let empty = self
            .answered_with_nothing
            .iter()
            .filter(|step| self.found(step.tool, |it| it.success.is_none() && it.lack.is_none()));
        let is_fit = |step: &&ScriptCall| {
            step.elapsed < SLOWEST
                && !self.is_closed(step.tool)
                && !self.runner.has_called_an_api(step.call)
        };
        best.chain(empty).filter(is_fit).cloned().collect()
    }

    fn fresh_session(&self, calls: &[ScriptCall]) -> Result<Session<'a>, Halt> {
        self.caught_up(Session::start(self.runner.context, Watch::Observed)?, calls)
    }

    /// Brings a fresh sandbox to where the script stood before anything was removed.
    fn caught_up(
        &self,
        mut session: Session<'a>,
        calls: &[ScriptCall],
    ) -> Result<Session<'a>, Halt> {
        let is_gentle = |step: &&ScriptCall| self.tools[step.tool].role < Role::Remove;
        let steps: Vec<_> = self.script.iter().take_while(is_gentle).cloned().collect();
        let mut replayer = Replayer::default();
        replayer.play_all(self.runner, &mut session, &steps)?;
        recall(self.runner, calls, &replayer);
        Ok(session)
    }

    fn make_again_what_was_removed(&mut self, calls: &[ScriptCall]) -> Result<(), Halt> {
        let role = |step: &ScriptCall| self.tools[step.tool].role;
        let has_removed =
            self.script.iter().any(|step| role(step) == Role::Remove && !step.is_undone);
        let is_a_maker = |step: &&ScriptCall| has_removed && step.is_best && role(step).makes();
        let makers: Vec<_> = self.script.iter().filter(is_a_maker).cloned().collect();
        let mut replayer = Replayer::default();
        replayer.play_all(self.runner, &mut self.session, &makers)?;
        recall(self.runner, calls, &replayer);
        Ok(())
    }
}

fn recall(runner: &Runner, calls: &[ScriptCall], replayer: &Replayer) {
    let recalled =
        |call: &ScriptCall| Recalled { item: call.tool, arguments: replayer.arguments(call) };
    runner.end(Aim::Recall { calls: calls.iter().map(recalled).collect() }, Vec::new());
}

/// False when the oracle has nothing to ask of this item.
fn hold_trial(
    runner: &Runner,
    session: &mut Session,
    oracle: &str,
    item: usize,
    is_retrial: bool,
) -> Result<bool, Halt> {
    let (phase, work) = if is_retrial {
        (Phase::Confirm, Work::Confirming)
    } else {
        (Phase::Explore, Work::Verifying)
    };
    let mut play = Play::new(phase, None).while_there_is_time_for(work).waiting_at_most(PATIENCE);
    runner.play(session, &mut play, |judge, steps| {
        judge.verdicts().walk(steps, oracle, item, is_retrial)
    })?;
    if play.steps.is_empty() {
        return Ok(false);
    }
    play.tidy(session)?;
    runner.end(Aim::Verify { oracle: oracle.to_owned(), item, is_retrial }, play.steps);
    Ok(true)
}
