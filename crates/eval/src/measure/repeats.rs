//! Calling one working tool again and again.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use verdict_method::rules::{FEWEST_REPEATS, REPEATS};
use verdict_report::{Cause, Phase};

use super::{Mark, Measurer, Repeated, TIME_SHARE};
use crate::error::Halt;
use crate::files::Snapshot;
use crate::judge::{
    self, Proof, Reading, excerpt, is_about_state, is_passing_trouble, is_rate_limit,
};
use crate::log::milliseconds;
use crate::perform::{self, Performed};
use crate::role::Role;
use crate::script::Step;

/// The time after which a tool gets only the fewest repeats.
const BUDGET: Duration = Duration::from_secs(8);

impl Measurer<'_, '_> {
    pub(super) fn repeat(&mut self, step: &Step) -> Result<(), Halt> {
        let tool = &self.tools[step.tool];
        let began = Instant::now();
        self.revive()?;
        let before = Snapshot::take(self.stage, &self.replayer.arguments(step))?;
        let mut attempts: Vec<Performed> = Vec::new();
        let mut halt = None;
        // A tool whose answer follows from its input alone has no state to blame.
        let mut role = tool.role;
        for repeat in 0..REPEATS {
            let rig = self.stage.rig();
            let is_late =
                (began.elapsed() > BUDGET || rig.has_spent(TIME_SHARE)) && repeat >= FEWEST_REPEATS;
            if is_late || rig.has_spent(1.0) {
                break;
            }
            halt = self.revive().err();
            if halt.is_some() {
                break;
            }
            if repeat > 0 && tool.role != Role::Read {
                before.restore(self.stage)?;
            }
            let arguments = self.replayer.arguments(step);
            let mut performed = if attempts.iter().any(|earlier| earlier.reading.is_success()) {
                let seen = self.stage.call(Phase::Repeat, &tool.request(&arguments))?;
                Performed::of(self.stage, tool, &arguments, seen)
            } else {
                perform::call(self.stage, Phase::Repeat, tool, &arguments)?
            };
            self.replayer.learn(step, &std::mem::take(&mut performed.facts));
            if performed.reading.is_success() {
                match judge::check_answer(tool, &arguments, &performed.text, &before) {
                    Proof::Wrong(fault) => performed.reading = Reading::Fault(fault),
                    Proof::Right(_) => role = Role::Read,
                    Proof::Unknown => {}
                }
            }
            performed.text = excerpt(&performed.text);
            attempts.push(performed);
        }
        if step.is_undone {
            before.restore(self.stage)?;
        }

        let mut repeated = Repeated::default();
        let marks = marks(role, &attempts, &self.troubles);
        for (attempt, mark) in attempts.iter().zip(marks) {
            if matches!(mark, Mark::Bad(_)) && !attempt.text.is_empty() {
                self.troubles.insert(attempt.text.clone());
            }
            mark.add_to(&mut repeated.tally);
            mark.add_to(&mut self.measured.attempts.repeats);
            match mark {
                Mark::Good => repeated.times_ms.push(milliseconds(attempt.elapsed)),
                Mark::Bad(detail) => self.note_failure(attempt.call, detail, None),
                Mark::Explained => {}
            }
        }
        self.measured.tools.insert(step.tool, repeated);
        halt.map_or(Ok(()), Err)
    }
}

/// A refusal is explained by state only if it lasts: the same call succeeding later shows that it was chance.
fn marks(role: Role, attempts: &[Performed], troubles: &HashSet<String>) -> Vec<Mark> {
    let successes = || attempts.iter().map(|attempt| attempt.reading.is_success());
    let (first_success, last_success) =
        (successes().position(|good| good), successes().rposition(|good| good));
    let came_and_went = |text: &str| {
        attempts[..last_success.unwrap_or(0)].iter().any(|earlier| earlier.text == text)
    };
    let mark = |(at, attempt): (usize, &Performed)| {
        let text = &attempt.text;
        let is_chance = last_success.is_some_and(|last| at < last) || came_and_went(text);
        let has_worked = first_success.is_some();
        let is_unexplained = is_chance
            || troubles.contains(text)
            || is_passing_trouble(text)
            || (has_worked && role == Role::Read);
        // A name made from the clock collides now and then; that is still the state's doing.
        let is_state = is_about_state(text) && (!is_chance || role != Role::Read);
        match mark_of(attempt, is_unexplained && !is_state) {
            // A real quota does not lift between two calls in a row.
            Mark::Explained if is_chance && is_rate_limit(text) && !attempt.was_barred => {
                Mark::Bad(format!("It refused input that had worked: {text}"))
            }
            mark => mark,
        }
    };
    attempts.iter().enumerate().map(mark).collect()
}

pub(super) fn mark_of(attempt: &Performed, refusal_is_bad: bool) -> Mark {
    match &attempt.reading {
        _ if attempt.was_barred => Mark::Explained,
        Reading::Answer | Reading::Empty => Mark::Good,
        Reading::Fault(fault)
            if fault.cause == Cause::InternalError
                && !refusal_is_bad
                && is_about_state(&attempt.text) =>
        {
            Mark::Explained
        }
        Reading::Fault(fault) => Mark::Bad(fault.detail.clone()),
        Reading::Lacks { cause: Cause::OutOfTime, detail } if refusal_is_bad => {
            Mark::Bad(detail.clone())
        }
        Reading::Refusal { .. } | Reading::Lacks { .. }
            if refusal_is_bad
                && (!is_rate_limit(&attempt.text) || attempt.text.contains("concurren")) =>
        {
            Mark::Bad(format!("It refused input that had worked: {}", excerpt(&attempt.text)))
        }
        Reading::Refusal { .. } | Reading::Lacks { .. } => Mark::Explained,
    }
}
