//! Calling one working tool again and again.

use std::time::{Duration, Instant};

use verdict_judge::model::{Fact, Role};
use verdict_method::rules::{FEWEST_REPEATS, REPEATS};
use verdict_record::{Aim, Purpose, Step};
use verdict_report::Phase;

use super::measurer::Measurer;
use crate::budget::Work;
use crate::error::Halt;
use crate::scenario::{Backup, ScriptCall};

/// The time after which a tool gets only the fewest repeats.
const BUDGET: Duration = Duration::from_secs(8);

impl Measurer<'_, '_, '_> {
    pub(super) fn repeat(&mut self, step: &ScriptCall) -> Result<(), Halt> {
        let (runner, began) = (self.runner, Instant::now());
        self.revive()?;
        let before = Backup::take(self.session, &self.replayer.arguments(step))?;
        let mut steps = vec![before.as_step(self.session)];
        let (mut halt, mut has_worked) = (None, false);
        for repeat in 0..REPEATS {
            let is_late = began.elapsed() > BUDGET || runner.is_too_late_for(Work::Measuring);
            if (is_late && repeat >= FEWEST_REPEATS) || runner.is_too_late_for(Work::Anything) {
                break;
            }
            halt = self.revive().err();
            if halt.is_some() {
                break;
            }
            if repeat > 0 && runner.tools[step.tool].role != Role::Read {
                before.restore(self.session)?;
            }
            let id = self.call(Phase::Repeat, step)?;
            steps.push(Step::Call { id, purpose: Purpose::Main });
            if !has_worked || step.facts.iter().any(Fact::is_an_element) {
                let read = runner.read(id);
                self.replayer.learn(step, &read);
                has_worked = read.reading.is_success();
            }
        }
        if step.is_undone {
            before.restore(self.session)?;
        }
        runner.end(Aim::Repeat { item: step.tool }, steps);
        halt.map_or(Ok(()), Err)
    }
}
