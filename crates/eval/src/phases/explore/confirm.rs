//! Trying each fault again in a fresh sandbox.

use verdict_judge::outcomes::{Retried, Suspect, retry};
use verdict_provision::Watch;
use verdict_record::Aim;
use verdict_report::Phase;

use super::explorer::Explorer;
use crate::budget::Work;
use crate::error::Halt;
use crate::progress::Progress;
use crate::scenario::{Play, Replayer, ScriptCall};
use crate::session::Session;

impl Explorer<'_> {
    pub(super) fn confirm_suspects(&mut self) -> Result<(), Halt> {
        let runner = self.runner;
        let suspects = runner.ask(|judge, run| judge.ledger().suspects(run, runner.tools));
        let with_call =
            |suspect: Suspect| Some((self.faulty.get(&suspect.calls[0])?.clone(), suspect));
        let mut suspects: Vec<_> = suspects.into_iter().filter_map(with_call).collect();
        if suspects.is_empty() {
            return Ok(());
        }
        (runner.progress)(Progress::Step("Trying each fault again in a fresh sandbox".to_owned()));
        suspects.sort_by_key(|((_, position), _)| *position);
        let afresh = || {
            Ok::<_, Halt>((
                Session::start(runner.context, Watch::Observed)?,
                Replayer::default(),
                0,
            ))
        };
        let (mut session, mut replayer, mut played) = afresh()?;
        let mut cleared = Vec::new();
        for ((step, position), suspect) in suspects {
            let position = position.min(self.script.len());
            if !session.is_usable() {
                (session, replayer, played) = afresh()?;
            }
            replayer.play_all(runner, &mut session, &self.script[played..position])?;
            played = position;
            let (tool, arguments) = (&self.tools[step.tool], replayer.arguments(&step));
            let mut play = Play::new(Phase::Confirm, Some(step.call))
                .while_there_is_time_for(Work::Confirming);
            let retried = runner.play(&mut session, &mut play, |_, steps| {
                retry(steps, tool, &arguments, &suspect)
            })?;
            let has_worked = self.found(step.tool, |findings| findings.success.is_some());
            runner.end(Aim::ConfirmFault { item: step.tool }, play.steps);
            if matches!(retried, Retried::Works(..)) && !has_worked {
                cleared.push((position, ScriptCall { is_best: true, ..step }));
            }
        }
        for (position, step) in cleared.into_iter().rev() {
            self.script.insert(position, step);
        }
        self.retire_broken_tools();
        Ok(())
    }
}
