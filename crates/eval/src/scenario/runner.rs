//! Takes a scenario's steps, and keeps the judge abreast of the record.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use verdict_judge::model::{Callable, Catalogue};
use verdict_judge::reply::Read;
use verdict_judge::{Action, Judge, Steps};
use verdict_record::{Aim, Purpose, Run, Scenario, Step};
use verdict_report::{CallId, Evaluation, Phase};
use verdict_sandbox::Entry;

use super::backup::Backup;
use crate::budget::Work;
use crate::error::{Error, Halt};
use crate::progress::{Progress, Reporter};
use crate::recorder::without_bytes;
use crate::session::{Context, Outgoing, Session};
use std::path::Path;

/// Time for a write that the server did not wait for.
const SETTLING: Duration = Duration::from_millis(400);

pub(crate) struct Runner<'a> {
    pub context: &'a Context<'a>,
    pub tools: &'a [Callable],
    pub progress: Reporter<'a>,
    judge: RefCell<Judge<'a>>,
}

/// A scenario that is under way.
pub(crate) struct Play {
    phase: Phase,
    /// The call that the next one follows from.
    follows: Option<CallId>,
    /// With this, no main call is made once the server is lost or it is too late for the work.
    gives_up: Option<Work>,
    /// For each call, where that is shorter than the user's limit.
    patience: Duration,
    pub steps: Vec<Step>,
    /// Of the first look since the last restoring.
    backup: Option<Backup>,
    /// Of the files that were put in place, which go again when it is over.
    replaced: Vec<Backup>,
}

impl Play {
    pub fn new(phase: Phase, follows: Option<CallId>) -> Self {
        Self {
            phase,
            follows,
            gives_up: None,
            patience: Duration::MAX,
            steps: Vec::new(),
            backup: None,
            replaced: Vec::new(),
        }
    }

    pub fn while_there_is_time_for(self, work: Work) -> Self {
        Self { gives_up: Some(work), ..self }
    }

    pub fn waiting_at_most(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    fn put(
        &mut self,
        session: &Session,
        paths: Vec<String>,
        files: &[Entry],
    ) -> Result<Step, Error> {
        self.replaced.push(Backup::by_writing(session, paths.clone(), files)?);
        Ok(Step::Put(paths))
    }

    /// Takes away the files that it put in place.
    pub fn tidy(&mut self, session: &Session) -> Result<(), Error> {
        self.replaced.drain(..).rev().try_for_each(|backup| backup.restore(session))
    }

    /// Puts the files that it looked at back as they were.
    pub fn restore(&mut self, session: &Session) -> Result<(), Error> {
        self.steps.push(Step::Restore);
        self.backup.take().map_or(Ok(()), |backup| backup.restore(session))
    }
}

impl<'a> Runner<'a> {
    pub fn new(context: &'a Context<'a>, catalogue: &'a Catalogue, progress: Reporter<'a>) -> Self {
        Self { context, tools: &catalogue.callables, progress, judge: Judge::new(catalogue).into() }
    }

    pub fn ask<T>(&self, question: impl FnOnce(&Judge, &Run) -> T) -> T {
        question(&self.judge.borrow(), &self.context.recorder.run())
    }

    pub fn read(&self, call: CallId) -> Rc<Read> {
        self.ask(|judge, run| judge.read(run, call))
    }

    pub fn elapsed(&self, call: CallId) -> Duration {
        self.context.recorder.run().calls[call].elapsed()
    }

    /// Whether the stand-in answered any request of a call.
    pub fn has_called_an_api(&self, call: CallId) -> bool {
        !self.context.recorder.run().calls[call].activity.exchanges.is_empty()
    }

    pub fn is_too_late_for(&self, work: Work) -> bool {
        self.context.budget.is_too_late_for(work)
    }

    pub fn announce(&self, step: &'static str, (done, total): (usize, usize), item: usize) {
        (self.progress)(Progress::Items { step, done, total, name: self.tools[item].name.clone() });
    }

    pub fn call(
        &self,
        session: &mut Session,
        phase: Phase,
        (item, arguments): (usize, &Value),
        follows: Option<CallId>,
    ) -> Result<CallId, Error> {
        session.call(Outgoing::to(&self.tools[item], arguments, phase, follows))
    }

    /// Takes each step that `judging` wants, until it wants no more.
    pub fn play<T>(
        &self,
        session: &mut Session,
        play: &mut Play,
        judging: impl Fn(&Judge, &mut Steps) -> T,
    ) -> Result<T, Error> {
        let first = play.steps.len();
        loop {
            let (outcome, wanted) = self.ask(|judge, run| {
                let mut steps = judge.steps(run, &play.steps[first..]);
                (judging(judge, &mut steps), steps.into_wanted())
            });
            let is_main = matches!(
                wanted,
                Some(Action::Call { purpose: Purpose::Main, .. } | Action::Together { .. })
            );
            let gives_up = |work| is_main && (!session.is_usable() || self.is_too_late_for(work));
            match wanted {
                Some(action) if !play.gives_up.is_some_and(gives_up) => {
                    self.take(session, play, action)?
                }
                _ => return Ok(outcome),
            }
        }
    }

    fn take(&self, session: &mut Session, play: &mut Play, action: Action) -> Result<(), Error> {
        let step = match action {
            Action::Call { item, arguments, purpose, upstream } => {
                let phase = if purpose == Purpose::Control { Phase::Control } else { play.phase };
                let call = Outgoing {
                    upstream,
                    ..Outgoing::to(&self.tools[item], &arguments, phase, play.follows)
                };
                let id = session.call_within(call, play.patience.min(self.context.limits.call))?;
                if purpose == Purpose::Main {
                    play.follows = Some(id);
                }
                Step::Call { id, purpose }
            }
            Action::Look(paths) => {
                let files = Backup::of_paths(session, paths)?;
                let step = files.as_step(session);
                play.backup.get_or_insert(files);
                step
            }
            Action::Wait => {
                session.ends_within(SETTLING);
                Step::Wait(without_bytes(&session.events()?).collect())
            }
            Action::Restore => return play.restore(session),
            Action::Put(files) => {
                let entry = |(path, text): (String, String)| Entry::File {
                    path: path.into(),
                    bytes: text.into(),
                    mode: 0o644,
                };
                let paths = files.iter().map(|(path, _)| path.clone()).collect();
                play.put(session, paths, &files.into_iter().map(entry).collect::<Vec<_>>())?
            }
            Action::Renew(path) => {
                let sample = self.context.world.environment.samples_under(Path::new(&path));
                play.put(session, vec![path], &sample)?
            }
            Action::Together { item, arguments } => {
                let to = |arguments| {
                    Outgoing::to(&self.tools[item], arguments, play.phase, play.follows)
                };
                // Answering one call at a time is allowed, so the deadline leaves room for that.
                let made = session
                    .burst(arguments.iter().map(to).collect(), self.context.limits.call * 2)?;
                play.steps
                    .extend(made.into_iter().map(|id| Step::Call { id, purpose: Purpose::Main }));
                return Ok(());
            }
            Action::Restart => match session.restart() {
                Err(Halt::Ours(error)) => return Err(error),
                // The calls that follow find it gone, and prove nothing.
                Ok(()) | Err(Halt::Stopped(_)) => Step::Restart,
            },
        };
        play.steps.push(step);
        Ok(())
    }

    /// Adds a scenario to the record, and has it judged.
    pub fn end(&self, aim: Aim, steps: Vec<Step>) {
        let mut run = self.context.recorder.run();
        run.scenarios.push(Scenario { aim, steps });
        self.judge.borrow_mut().catch_up(&run);
    }

    pub fn evaluation(&self) -> Evaluation {
        self.judge.borrow_mut().evaluation(&self.context.recorder.run())
    }
}
