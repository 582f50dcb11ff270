//! Reliability and latency: the script replayed, with repeats, in a sandbox with no tracer.

mod disturb;
mod repeats;

use std::collections::{HashMap, HashSet};

use verdict_report::{Attempts, CallId, FailedAttempt, Note, Tally};

use crate::callable::Callable;
use crate::check::{Progress, Reporter};
use crate::error::Halt;
use crate::relist::Baseline;
use crate::role::Role;
use crate::script::{Replayer, Step};
use crate::stage::{Stage, Watch};

#[derive(Default)]
pub(crate) struct Measured {
    pub attempts: Attempts,
    /// By index into the catalogue.
    pub tools: HashMap<usize, Repeated>,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub(crate) struct Repeated {
    pub tally: Tally,
    pub times_ms: Vec<f64>,
}

struct Measurer<'a, 's> {
    stage: &'s mut Stage<'a>,
    tools: &'s [Callable],
    script: &'s [Step],
    /// How much of the script has been played.
    played: usize,
    replayer: Replayer,
    /// Errors that one tool gave for no reason, and that so excuse no other.
    troubles: HashSet<String>,
    measured: Measured,
}

/// The share of an evaluation's time by which measuring stops.
const TIME_SHARE: f64 = 0.85;

/// Repeats the steps marked as best. `stage` has had no call yet.
pub(crate) fn measure(
    stage: &mut Stage,
    tools: &[Callable],
    script: &[Step],
    progress: Reporter,
) -> Result<Measured, Halt> {
    let mut measurer = Measurer {
        stage,
        tools,
        script,
        played: 0,
        replayer: Replayer::default(),
        troubles: HashSet::new(),
        measured: Measured::default(),
    };
    match measurer.run(progress) {
        // A server that stops starting has already been charged for the attempts that it lost.
        Ok(()) | Err(Halt::Obstacle(_)) => Ok(measurer.measured),
        Err(ours) => Err(ours),
    }
}

impl Measurer<'_, '_> {
    fn run(&mut self, progress: Reporter) -> Result<(), Halt> {
        let baseline = Baseline::take(self.stage, self.tools)?;
        let script = self.script;
        let first_removal =
            script.iter().position(|step| self.tools[step.tool].role >= Role::Remove);
        // The burst and the malformed calls need what the removals take away.
        let disturb_after = first_removal.filter(|at| *at > 0).unwrap_or(script.len());
        for (position, step) in script.iter().enumerate() {
            if self.stage.rig().has_spent(TIME_SHARE) {
                break;
            }
            if step.is_best {
                let name = self.tools[step.tool].name.clone();
                progress(Progress::Items {
                    step: "Repeating",
                    done: position,
                    total: script.len(),
                    name,
                });
                self.repeat(step)?;
            } else if step.is_worth_replaying(self.tools) {
                self.revive()?;
                self.replayer.play(self.stage, self.tools, step)?;
            }
            self.played = position + 1;
            if self.played == disturb_after {
                self.disturb()?;
            }
        }
        Ok(baseline.compare(self.stage)?)
    }

    /// After a crash or a hang, a fresh sandbox with the state built so far.
    fn revive(&mut self) -> Result<(), Halt> {
        if self.stage.is_usable() {
            return Ok(());
        }
        *self.stage = Stage::start(self.stage.rig(), Watch::Unobserved)?;
        self.replayer = Replayer::default();
        let builds_state = |step: &&Step| self.tools[step.tool].role.changes_state();
        let needed: Vec<Step> =
            self.script[..self.played].iter().filter(builds_state).cloned().collect();
        self.replayer.play_all(self.stage, self.tools, &needed)?;
        if self.stage.is_usable() { Ok(()) } else { self.stage.restart() }
    }

    fn note_failure(&mut self, call: CallId, detail: String, after: Option<CallId>) {
        const MOST_LISTED: usize = 200;
        let failures = &mut self.measured.attempts.failures;
        if failures.len() < MOST_LISTED {
            failures.push(FailedAttempt { call, detail, after });
        }
    }
}

/// How one attempt counts.
#[derive(Debug, Clone, PartialEq)]
enum Mark {
    Good,
    Bad(String),
    Explained,
}

impl Mark {
    fn add_to(&self, tally: &mut Tally) {
        *match self {
            Self::Good => &mut tally.good,
            Self::Bad(_) => &mut tally.bad,
            Self::Explained => &mut tally.explained,
        } += 1;
    }
}
