//! Finding the call behind a crash or a hang, which is often not the call that it lands on.

use std::time::{Duration, Instant};

use verdict_client::{Reply, Request};
use verdict_report::{CallId, Cause, Phase};
use verdict_sandbox::Exit;

use super::Explorer;
use super::findings::Findings;
use crate::check::Progress;
use crate::error::Halt;
use crate::files::Snapshot;
use crate::judge::{Fault, Reading};
use crate::perform::{self, Performed};
use crate::role::Role;
use crate::script::{Replayer, Step};
use crate::stage::{Stage, Watch};

/// The longest that we wait for a crash that a call may have set off.
const LONGEST_FUSE: Duration = Duration::from_secs(3);

/// How long after the last call the server is watched for one.
const LAST_WATCH: Duration = Duration::from_millis(1500);

/// A fresh server after some of the history, and whether that killed it.
struct Trial<'a> {
    stage: Stage<'a>,
    replayer: Replayer,
    /// The last call replayed, and the one that found the server gone.
    death: Option<(Vec<CallId>, Death)>,
}

enum Death {
    Crash,
    Hang,
    Limit(verdict_sandbox::Limit),
}

impl<'a> Explorer<'a> {
    /// Whether the server is still there once a crash set off by its last call would have come.
    pub fn outlives(&mut self, last_call: Instant) -> bool {
        !self.stage.ends_of_itself(LAST_WATCH.saturating_sub(last_call.elapsed()))
            && self.stage.is_usable()
    }

    /// After the server died or hung on `step`.
    pub(super) fn investigate(&mut self, step: Step, performed: &Performed) -> Result<(), Halt> {
        let Reading::Fault(fault) = &performed.reading else { return Ok(()) };
        let tool = &self.tools[step.tool];
        (self.progress)(Progress::Step(format!(
            "Finding out why the server stopped at {}",
            tool.name
        )));
        let fuse = if fault.cause == Cause::Crashed { self.fuse() } else { Duration::ZERO };
        let mut trial = self.trial(self.history.len(), fuse)?;
        if trial.death.is_some() {
            self.findings[step.tool].mishaps += u32::from(!self.blame_history(fuse)?);
            return self.rebuild();
        }
        let arguments = trial.replayer.arguments(&step);
        let mut calls = vec![performed.call];
        let mut works_afresh = false;
        let is_dear = fault.cause == Cause::Hung && performed.elapsed > Duration::from_secs(5);
        for _ in 0..if is_dear { 1 } else { 3 } {
            if !trial.stage.is_usable() && trial.stage.restart().is_err() {
                break;
            }
            let again = perform::call(&mut trial.stage, Phase::Confirm, tool, &arguments)?;
            match again.reading {
                reading if reading.is_fatal() => calls.push(again.call),
                reading if reading.is_success() => {
                    works_afresh = calls.len() > 1;
                    calls.truncate(1);
                }
                _ => {}
            }
            if trial.stage.is_usable() {
                break;
            }
        }
        let findings = &mut self.findings[step.tool];
        if calls.len() > 1 && tool.accepts(&step.arguments) {
            calls.truncate(2);
            findings.broken = Some((fault.clone(), calls));
            self.script.retain(|earlier| earlier.tool != step.tool);
        } else {
            findings.mishaps += 1;
            findings.stumble = Some((performed.call, fault.detail.clone()));
        }
        drop(trial);
        if works_afresh {
            self.suspect_a_trap(step)?;
        }
        self.rebuild()
    }

    /// `victim` dies after the history and works without it. Once two tools do, an earlier call is suspected.
    fn suspect_a_trap(&mut self, victim: Step) -> Result<(), Halt> {
        let Some(first) = self.victim.filter(|first| *first != victim.tool) else {
            self.victim = Some(victim.tool);
            return Ok(());
        };
        let second = victim.tool;
        self.witness = Some(victim);
        let is_found = self.blame_history(Duration::ZERO);
        self.witness = None;
        if is_found? {
            for tool in [first, second] {
                let findings = &mut self.findings[tool];
                (findings.mishaps, findings.stumble, findings.steps_at_last_try) = (0, None, 0);
            }
        }
        Ok(())
    }

    /// The last call may have left a trap that only one more call springs.
    pub(super) fn call_once_more(&mut self) -> Result<(), Halt> {
        let is_quick = |step: &Step| step.is_best && step.elapsed < Duration::from_millis(250);
        let Some(step) = self
            .script
            .iter()
            .find(|step| is_quick(step) && self.tools[step.tool].role <= Role::Read)
            .cloned()
        else {
            return Ok(());
        };
        // After a session is closed, a failing call is no fault of the tool that closed it.
        let may_trap =
            |last: &Step| last.tool != step.tool && self.tools[last.tool].role != Role::Finish;
        if self.history.last().is_some_and(may_trap)
            && self.stage.is_usable()
            && !self.is_out_of_time()
        {
            self.call_and_undo(&step)?;
        }
        Ok(())
    }

    fn call_and_undo(&mut self, step: &Step) -> Result<(), Halt> {
        let before = Snapshot::take(&self.stage, &step.arguments)?;
        let tool = &self.tools[step.tool];
        if perform::call(&mut self.stage, Phase::Confirm, tool, &step.arguments)?.reading.is_fatal()
        {
            return self.find_late_culprit().map(drop);
        }
        Ok(before.restore(&self.stage)?)
    }

    /// After the server was found dead between calls. True when a tool was blamed.
    pub fn find_late_culprit(&mut self) -> Result<bool, Halt> {
        let fuse = self.fuse();
        let has_died = self.stage.ends_within(Duration::ZERO).is_some();
        let is_found = has_died
            && self.trial(self.history.len(), fuse)?.death.is_some()
            && self.blame_history(fuse)?;
        self.rebuild()?;
        Ok(is_found)
    }

    /// After a call found the sandbox at a limit. True when an earlier call had driven it there.
    pub(super) fn find_earlier_excess(&mut self) -> Result<bool, Halt> {
        let is_stopped = matches!(self.stage.ends_within(Duration::ZERO), Some(Exit::OverLimit(_)));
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
    fn blame_history(&mut self, fuse: Duration) -> Result<bool, Halt> {
        let (mut harmless, mut deadly) = (0, self.history.len());
        if deadly == 0 || self.trial(0, fuse)?.death.is_some() {
            return Ok(false);
        }
        // The culprit is most often the very last call, so that is tried first.
        let mut length = deadly - 1;
        while harmless + 1 < deadly && !self.is_out_of_time() {
            match self.trial(length, fuse)?.death {
                Some(_) => deadly = length,
                None => harmless = length,
            }
            length = harmless.midpoint(deadly);
        }
        let culprit = self.history[deadly - 1].clone();
        if harmless + 1 != deadly || !self.tools[culprit.tool].accepts(&culprit.arguments) {
            return Ok(false);
        }
        // Chance alone can lead the search here, so the culprit must kill every time. And a server that
        // dies after so many calls, whichever they are, is unreliable, with no one tool to blame.
        let mut proof = None;
        let is_dear =
            fuse > Duration::from_millis(600) || self.stage.ends_within(Duration::ZERO).is_none();
        for _ in 0..if is_dear { 2 } else { 4 } {
            proof = self.trial(deadly, fuse)?.death;
            if proof.is_none() || self.dies_without(deadly, fuse)? {
                return Ok(false);
            }
        }
        let Some((calls, death)) = proof else { return Ok(false) };
        let findings = &mut self.findings[culprit.tool];
        let is_meant = self.tools[culprit.tool].words.any("shutdown quit exit restart");
        match death {
            Death::Crash if is_meant => {
                let detail = "The server ended soon after, which may be what this tool is for.";
                let lack = Some((Cause::NoValidInput, detail.to_owned(), calls[0]));
                *findings = Findings { lack, ..Findings::default() };
            }
            Death::Crash => {
                findings.broken = Some((
                    Fault::certain(Cause::Crashed, "The server died soon after this call."),
                    calls,
                ));
            }
            Death::Hang => {
                findings.broken = Some((
                    Fault::certain(
                        Cause::Hung,
                        "After this call the server answered nothing more.",
                    ),
                    calls,
                ));
            }
            // We ended it, so it is no crash.
            Death::Limit(limit) => {
                let limit = self.stage.rig().limits().name_sandbox_limit(limit);
                let detail = format!("It was stopped at the limit of {limit}.");
                *findings = Findings {
                    lack: Some((Cause::OutOfTime, detail, calls[0])),
                    ..Findings::default()
                };
            }
        }
        self.script.retain(|step| step.tool != culprit.tool);
        Ok(true)
    }

    /// Whether the history still kills when its last call is swapped for an earlier one to another tool.
    fn dies_without(&mut self, length: usize, fuse: Duration) -> Result<bool, Halt> {
        let culprit = self.history[length - 1].clone();
        let Some(stand_in) = self.history[..length]
            .iter()
            .rfind(|step| step.tool != culprit.tool)
            .or(self.witness.as_ref())
            .cloned()
        else {
            return Ok(false);
        };
        self.history[length - 1] = stand_in;
        let trial = self.trial(length, fuse);
        self.history[length - 1] = culprit;
        Ok(trial?.death.is_some())
    }

    fn trial(&self, length: usize, fuse: Duration) -> Result<Trial<'a>, Halt> {
        let mut stage = Stage::start(self.stage.rig(), Watch::Observed)?;
        let mut replayer = Replayer::default();
        let steps = &self.history[..length];
        let mut calls = Vec::new();
        for step in steps {
            if stage.is_usable() {
                calls = vec![replayer.play(&mut stage, self.tools, step)?.call];
            }
        }
        stage.ends_within(fuse);
        // Some servers die only when the next call comes, so one that is known to be harmless follows.
        let is_harmless = |step: &&Step| {
            step.is_best
                && self.tools[step.tool].role <= Role::Read
                && steps.last().is_none_or(|last| last.tool != step.tool)
        };
        let harmless = self
            .script
            .iter()
            .find(is_harmless)
            .filter(|first| steps.first().is_some_and(|step| step.tool == first.tool));
        let request = self.witness.as_ref().or(harmless).map_or_else(
            || Request::new("tools/list", serde_json::json!({})),
            |step| self.tools[step.tool].request(&replayer.arguments(step)),
        );
        let seen = stage.call(Phase::Confirm, &request)?;
        calls.push(seen.id);
        let death = match (seen.reply, seen.exit) {
            (Reply::Closed, Some(Exit::OverLimit(limit))) => Some((calls, Death::Limit(limit))),
            (Reply::Closed, _) => Some((calls, Death::Crash)),
            (Reply::TimedOut, _) => Some((calls, Death::Hang)),
            _ => None,
        };
        Ok(Trial { stage, replayer, death })
    }
}
