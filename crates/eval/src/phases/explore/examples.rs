//! The calls that a profile gives, which are made before any of our own.

use std::rc::Rc;

use verdict_judge::model::Role;
use verdict_record::{Expectation, Input, Kind, Origin};

use super::explorer::Explorer;
use crate::budget::Work;
use crate::error::Halt;
use crate::profile::Example;

impl Explorer<'_> {
    /// `order` holds the tools that may be called.
    pub(super) fn try_examples(
        &mut self,
        examples: &[Example],
        order: &[usize],
    ) -> Result<(), Halt> {
        let mut lacks_a_basis = false;
        for example in examples {
            let mut tools = self.tools.iter();
            let tool = tools.find(|tool| tool.kind == Kind::Tool && tool.name == example.tool);
            let is_done = match tool.filter(|tool| order.contains(&tool.position)) {
                Some(tool) => self.try_example(tool.position, example, lacks_a_basis)?,
                None => false,
            };
            if !is_done {
                self.saved.forget(&example.saves);
                let may_write = tool.is_none_or(|tool| tool.role != Role::Read);
                lacks_a_basis |= may_write && !example.expectation.is_error;
            }
        }
        Ok(())
    }

    /// True when the server carried it out, rightly or not.
    fn try_example(
        &mut self,
        index: usize,
        example: &Example,
        lacks_a_basis: bool,
    ) -> Result<bool, Halt> {
        // Most of the time stays for our own calls, so that examples cannot crowd a tool out.
        let may_call = !self.is_closed(index) && !self.runner.is_too_late_for(Work::Examples);
        let arguments = self.saved.fill(&example.arguments, &example.uses);
        let Some(arguments) = arguments.filter(|_| may_call) else { return Ok(false) };
        let input = Input {
            origin: Origin::Schema,
            refusals_cured: 0,
            is_progress: false,
            example: Some(Expectation { lacks_a_basis, ..example.expectation.clone() }),
        };
        let read = self.attempt(index, &arguments, input, &|_| false)?.read;
        self.saved.take(&example.saves, read.structured.as_ref(), &read.text);

        // Another process gives other values, which its replay must save and use in turn.
        let example = Rc::new(example.clone());
        let faulty = self.faulty.get_mut(&read.call).map(|(step, _)| step);
        let steps = [self.script.last_mut(), self.history.last_mut(), faulty];
        for step in steps.into_iter().flatten().filter(|step| step.call == read.call) {
            step.example = Some(example.clone());
        }
        Ok(read.reading.is_success())
    }
}
