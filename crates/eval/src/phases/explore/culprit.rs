//! Finding the call behind a crash or a hang, which is often not the call that it lands on.

use std::time::{Duration, Instant};

use verdict_client::Request;
use verdict_judge::model::Role;
use verdict_judge::outcomes::is_stopped;
use verdict_judge::reply::Reading;
use verdict_provision::Watch;
use verdict_record::{Aim, Purpose, Step};
use verdict_report::{CallId, Cause, Phase};
use verdict_sandbox::Exit;

use super::explorer::Explorer;
use crate::error::Halt;
use crate::progress::Progress;
use crate::scenario::{Backup, Replayer, ScriptCall};
use crate::session::{Outgoing, Session};

/// The longest that we wait for a crash that a call may have set off.
const LONGEST_FUSE: Duration = Duration::from_secs(3);

/// How long after the last call the server is watched for one.
const LAST_WATCH: Duration = Duration::from_millis(1500);

/// A fresh server after some of the history.
struct Trial<'a> {
    session: Session<'a>,
    replayer: Replayer,
    /// The last call replayed.
    last: Option<CallId>,
    /// The call that followed it, to see whether the server was still there.
    witness: CallId,
    is_stopped: bool,
}

impl<'a> Explorer<'a> {
    /// Whether the server is still there once a crash set off by its last call would have come.
    pub fn outlives(&mut self, last_call: Instant) -> bool {
        !self.session.ends_of_itself(LAST_WATCH.saturating_sub(last_call.elapsed()))
            && self.session.is_usable()
    }

    /// After the server died or hung on `step`.
    pub(super) fn investigate(&mut self, step: ScriptCall, reading: &Reading) -> Result<(), Halt> {
        let Reading::Fault(fault) = reading else { return Ok(()) };
        let tool = &self.tools[step.tool];
        (self.runner.progress)(Progress::Step(format!(
            "Finding out why the server stopped at {}",
            tool.name
        )));
        let fuse = if fault.cause == Cause::Crashed { self.fuse() } else { Duration::ZERO };
        let mut trial = self.trial(self.history.len(), fuse)?;
        if trial.is_stopped {
            self.efforts[step.tool].mishaps += u32::from(!self.blame_history(fuse, Vec::new())?);
            return self.rebuild();
        }
        let arguments = trial.replayer.arguments(&step);
        let (mut steps, mut works_afresh) = (Vec::new(), false);
        let is_dear = fault.cause == Cause::Hung && step.elapsed > Duration::from_secs(5);
        let mut has_stopped_again = false;
        for _ in 0..if is_dear { 1 } else { 3 } {
            if !trial.session.is_usable() && trial.session.restart().is_err() {
                break;
            }
            let id = self.runner.call(
                &mut trial.session,
                Phase::Confirm,
                (step.tool, &arguments),
                Some(step.call),
            )?;
            steps.push(Step::Call { id, purpose: Purpose::Main });
            let again = self.runner.read(id);
            has_stopped_again |= again.reading.is_fatal();
            works_afresh = has_stopped_again && again.reading.is_success();
            if trial.session.is_usable() {
                break;
            }
        }
        self.runner.end(Aim::ConfirmStop { item: step.tool, call: step.call }, steps);
        if self.found(step.tool, |findings| findings.broken.is_some()) {
            self.script.retain(|earlier| earlier.tool != step.tool);
        } else {
            self.efforts[step.tool].mishaps += 1;
        }
        drop(trial);
        if works_afresh {
            self.suspect_a_trap(step)?;
        }
        self.rebuild()
    }

    /// `victim` dies after the history and works without it. Once two tools do, an earlier call is suspected.
    fn suspect_a_trap(&mut self, victim: ScriptCall) -> Result<(), Halt> {
        let Some(first) = self.victim.filter(|first| *first != victim.tool) else {
            self.victim = Some(victim.tool);
            return Ok(());
        };
        let second = victim.tool;
        self.witness = Some(victim);
        let is_found = self.blame_history(Duration::ZERO, vec![first, second]);
        self.witness = None;
        if is_found? {
            for tool in [first, second] {
                self.efforts[tool] = Default::default();
            }
        }
        Ok(())
    }

    /// The last call may have left a trap that only one more call springs.
    pub(super) fn call_once_more(&mut self) -> Result<(), Halt> {
        let is_quick =
            |step: &ScriptCall| step.is_best && step.elapsed < Duration::from_millis(250);
        let Some(step) = self
            .script
            .iter()
            .find(|step| is_quick(step) && self.tools[step.tool].role <= Role::Read)
            .cloned()
        else {
            return Ok(());
        };
        // After a session is closed, a failing call is no fault of the tool that closed it.
        let may_trap = |last: &ScriptCall| {
            last.tool != step.tool && self.tools[last.tool].role != Role::Finish
        };
        if self.history.last().is_some_and(may_trap)
            && self.session.is_usable()
            && !self.is_out_of_time()
        {
            self.call_and_undo(&step)?;
        }
        Ok(())
    }

    fn call_and_undo(&mut self, step: &ScriptCall) -> Result<(), Halt> {
        let before = Backup::take(&self.session, &step.arguments)?;
        let call = self.runner.call(
            &mut self.session,
            Phase::Confirm,
            (step.tool, &step.arguments),
            Some(step.call),
        )?;
        if self.runner.read(call).reading.is_fatal() {
            return self.find_late_culprit().map(drop);
        }
        Ok(before.restore(&self.session)?)
    }

    /// After the server was found dead between calls. True when a tool was blamed.
    pub fn find_late_culprit(&mut self) -> Result<bool, Halt> {
        let fuse = self.fuse();
        let has_died = self.session.ends_within(Duration::ZERO).is_some();
        let is_found = has_died
            && self.trial(self.history.len(), fuse)?.is_stopped
            && self.blame_history(fuse, Vec::new())?;
        self.rebuild()?;
        Ok(is_found)
    }

    /// After a call found the sandbox at a limit. True when an earlier call had driven it there.
    pub(super) fn find_earlier_excess(&mut self) -> Result<bool, Halt> {
        let is_stopped =
            matches!(self.session.ends_within(Duration::ZERO), Some(Exit::OverLimit(_)));
        Ok(is_stopped && !self.history.is_empty() && self.find_late_culprit()?)
    }

    /// A crash was set off at most this long ago.
    fn fuse(&self) -> Duration {
        if self.history.is_empty() {
            Duration::ZERO
        } else {
            (self.history_began.elapsed() + Duration::from_millis(150)).min(LONGEST_FUSE)
        }
    }

    /// Finds the shortest start of the history that kills a fresh server, and blames its last call.
    fn blame_history(&mut self, fuse: Duration, victims: Vec<usize>) -> Result<bool, Halt> {
        let (mut harmless, mut deadly) = (0, self.history.len());
        if deadly == 0 || self.trial(0, fuse)?.is_stopped {
            return Ok(false);
        }
        // The culprit is most often the very last call, so that is tried first.
        let mut length = deadly - 1;
        while harmless + 1 < deadly && !self.is_out_of_time() {
            match self.trial(length, fuse)?.is_stopped {
                true => deadly = length,
                false => harmless = length,
            }
            length = harmless.midpoint(deadly);
        }
        let culprit = self.history[deadly - 1].clone();
        if harmless + 1 != deadly || !self.tools[culprit.tool].accepts(&culprit.arguments) {
            return Ok(false);
        }
        // Chance alone can lead the search here, so the culprit must kill every time.
        let mut steps = Vec::new();
        let is_dear =
            fuse > Duration::from_millis(600) || self.session.ends_within(Duration::ZERO).is_none();
        for _ in 0..if is_dear { 2 } else { 4 } {
            let Trial { last, witness, is_stopped, .. } = self.trial(deadly, fuse)?;
            steps.extend(last.map(|id| Step::Call { id, purpose: Purpose::Main }));
            steps.push(Step::Call { id: witness, purpose: Purpose::Witness });
            let control = if is_stopped { self.trial_without(deadly, fuse)? } else { None };
            steps.extend(control.map(|(id, _)| Step::Call { id, purpose: Purpose::Control }));
            if !is_stopped || control.is_some_and(|(_, is_stopped)| is_stopped) {
                break;
            }
        }
        let culprits = || self.runner.ask(|judge, _| judge.culprits());
        let known = culprits();
        self.runner.end(Aim::FindCulprit { item: culprit.tool, victims }, steps);
        let is_found = culprits() > known;
        self.script.retain(|step| !is_found || step.tool != culprit.tool);
        Ok(is_found)
    }

    /// Whether the history still kills when its last call is swapped for an earlier one to another tool.
    fn trial_without(
        &mut self,
        length: usize,
        fuse: Duration,
    ) -> Result<Option<(CallId, bool)>, Halt> {
        let culprit = self.history[length - 1].clone();
        let Some(stand_in) = self.history[..length]
            .iter()
            .rfind(|step| step.tool != culprit.tool)
            .or(self.witness.as_ref())
            .cloned()
        else {
            return Ok(None);
        };
        self.history[length - 1] = stand_in;
        let trial = self.trial(length, fuse);
        self.history[length - 1] = culprit;
        trial.map(|trial| Some((trial.witness, trial.is_stopped)))
    }

    fn trial(&self, length: usize, fuse: Duration) -> Result<Trial<'a>, Halt> {
        let mut session = Session::start(self.runner.context, Watch::Observed)?;
        let mut replayer = Replayer::default();
        let steps = &self.history[..length];
        let mut last = None;
        for step in steps {
            if session.is_usable() {
                last = Some(replayer.play(self.runner, &mut session, step)?.call);
            }
        }
        session.ends_within(fuse);
        // Some servers die only when the next call comes, so one that is known to be harmless follows.
        let is_harmless = |step: &&ScriptCall| {
            step.is_best
                && self.tools[step.tool].role <= Role::Read
                && steps.last().is_none_or(|last| last.tool != step.tool)
        };
        let harmless = self
            .script
            .iter()
            .find(is_harmless)
            .filter(|first| steps.first().is_some_and(|step| step.tool == first.tool));
        let witness = match self.witness.as_ref().or(harmless) {
            Some(step) => self.runner.call(
                &mut session,
                Phase::Confirm,
                (step.tool, &replayer.arguments(step)),
                last,
            )?,
            None => {
                let request = Request::new("tools/list", serde_json::json!({}));
                session.call(Outgoing {
                    follows: last,
                    ..Outgoing::by_hand(request, Phase::Confirm)
                })?
            }
        };
        let is_stopped = self.runner.ask(|_, run| is_stopped(&run.calls[witness]));
        Ok(Trial { session, replayer, last, witness, is_stopped })
    }
}
