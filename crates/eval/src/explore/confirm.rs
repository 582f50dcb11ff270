//! Blame needs proof: a fault counts only when it comes again, every time, in a fresh sandbox.

use verdict_report::{Cause, Phase};

use super::Explorer;
use super::examples::example_for;
use super::findings::{Success, Suspect};
use crate::check::Progress;
use crate::error::Halt;
use crate::files::Snapshot;
use crate::input::Origin;
use crate::judge::Reading;
use crate::perform;
use crate::role::Role;
use crate::script::{Replayer, Step};
use crate::stage::{Stage, Watch};
use crate::words::mentions;

/// A tool that fails half its calls fails this many more in a row once in 64 times.
const TRIES: usize = 6;

const MISSING_TABLE: &[&str] = &["no such table", "no such column", "no column named"];

impl Explorer<'_> {
    pub(super) fn confirm_suspects(&mut self) -> Result<(), Halt> {
        let mut suspects = self.take_suspects();
        if suspects.is_empty() {
            return Ok(());
        }
        (self.progress)(Progress::Step("Trying each fault again in a fresh sandbox".to_owned()));
        suspects.sort_by_key(|suspect| suspect.position);
        let mut stage = Stage::start(self.stage.rig(), Watch::Observed)?;
        let mut replayer = Replayer::default();
        let mut played = 0;
        let mut cleared = Vec::new();
        for suspect in suspects {
            let position = suspect.position.min(self.script.len());
            if !stage.is_usable() {
                (stage, replayer, played) =
                    (Stage::start(self.stage.rig(), Watch::Observed)?, Replayer::default(), 0);
            }
            replayer.play_all(&mut stage, self.tools, &self.script[played..position])?;
            played = position;
            cleared.extend(
                self.retry_suspect(&mut stage, &replayer, suspect)?.map(|step| (position, step)),
            );
        }
        for (position, step) in cleared.into_iter().rev() {
            self.script.insert(position, step);
        }
        let findings = &self.findings;
        for step in &mut self.script {
            step.is_best &= findings[step.tool].broken.is_none();
        }
        Ok(())
    }

    /// The suspects whose input we can vouch for. The others become stumbles, which are not blamed.
    fn take_suspects(&mut self) -> Vec<Suspect> {
        // A missing client, browser or session makes sound code trip over a null.
        let lacks_a_basis = self.tools.iter().zip(&self.findings).any(|(tool, findings)| {
            let cause = findings.lack.as_ref().map(|(cause, ..)| *cause);
            cause == Some(Cause::NeedsCredentials)
                || (tool.role == Role::SetUp
                    && findings.success.is_none()
                    && findings.suspect.is_none())
        });
        let lacks_a_basis = lacks_a_basis || self.stage.rig().launch.has_dummies();
        // A server may make its tables only in a new file, and so find none in our database.
        let has_our_database = self.stage.rig().launch.names_the_sqlite_sample();
        let mut suspects = Vec::new();
        for findings in self.findings.iter_mut().filter(|findings| findings.broken.is_none()) {
            let Some(suspect) = findings.suspect.take() else { continue };
            let nothing_works =
                findings.success.is_none() && findings.empty.is_none() && findings.lack.is_none();
            let is_input_sound = suspect.origin > Origin::Guess;
            let is_blamable = match suspect.fault.cause {
                _ if has_our_database && mentions(&suspect.fault.detail, MISSING_TABLE) => false,
                _ if !suspect.fault.is_certain => {
                    is_input_sound
                        && !suspect.may_be_our_filler(findings.refusal.is_some())
                        && nothing_works
                        && !lacks_a_basis
                }
                Cause::InternalError | Cause::UndeclaredArguments | Cause::InvalidResult => {
                    is_input_sound || nothing_works
                }
                _ => is_input_sound,
            };
            if is_blamable {
                suspects.push(suspect);
            } else {
                findings.stumble = Some((suspect.calls[0], suspect.fault.detail));
            }
        }
        suspects
    }

    /// Returns the step if it turned out to work: a failure that comes and goes costs reliability instead.
    fn retry_suspect(
        &mut self,
        stage: &mut Stage,
        replayer: &Replayer,
        suspect: Suspect,
    ) -> Result<Option<Step>, Halt> {
        let Suspect { step, fault, mut calls, .. } = suspect;
        let (tool, findings) = (&self.tools[step.tool], &mut self.findings[step.tool]);
        let arguments = replayer.arguments(&step);
        let before = Snapshot::take(stage, &arguments)?;
        let is_slow = step.elapsed.as_secs() >= 1
            || matches!(fault.cause, Cause::MissingEffect | Cause::WrongAnswer);
        let mut times_seen = 0;
        for _ in 0..if is_slow { 2 } else { TRIES } {
            if !stage.is_usable() || stage.rig().has_spent(0.8) {
                break;
            }
            let mut again = perform::call_and_verify(
                stage,
                Phase::Confirm,
                (self.tools, tool),
                &arguments,
                &before,
            )?;
            if let Some(example) = example_for(stage.rig(), &tool.name, &step.arguments) {
                example.judge(&mut again);
            }
            before.restore(stage)?;
            match again.reading {
                Reading::Fault(same) if same.cause == fault.cause => {
                    calls.extend((times_seen == 0).then_some(again.call));
                    times_seen += 1;
                }
                Reading::Answer if findings.success.is_none() => {
                    findings.success = Some(Success::plain(again.call, again.proof));
                    return Ok(Some(Step { is_best: true, ..step }));
                }
                Reading::Answer | Reading::Empty => return Ok(None),
                _ => break,
            }
        }
        if times_seen > 0 {
            findings.broken = Some((fault, calls));
        } else {
            findings.stumble = Some((calls[0], fault.detail));
        }
        Ok(None)
    }
}
