//! The order in which tools are tried.

use verdict_judge::model::{Callable, Role, page};
use verdict_record::Kind;

use super::explorer::Explorer;
use crate::error::Halt;
use crate::profile::Example;
use crate::scenario::ScriptCall;

/// How many inputs to try for one tool in each kind of pass.
const SURVEY_ATTEMPTS: usize = 1;
const FIRST_ATTEMPTS: usize = 30;
const LATER_ATTEMPTS: usize = 16;
const LATER_PASSES: usize = 3;

/// Beside tools, resources are not graded, and a sample of them is enough.
const MOST_RESOURCES_BESIDE_TOOLS: usize = 50;

impl Explorer<'_> {
    /// Reads first, to learn what exists; then builds, reads again, changes, and at last removes.
    pub fn explore(&mut self, examples: &[Example]) -> Result<(), Halt> {
        let order = self.calling_order();
        self.try_examples(examples, &order)?;
        let (gentle, destructive) =
            order.split_at(order.partition_point(|tool| self.tools[*tool].role < Role::Remove));
        let browses = self.runner.context.world.provided.has(verdict_record::BROWSER);
        let has_writers =
            !browses && order.iter().any(|tool| self.tools[*tool].role.changes_state());
        for &tool in gentle.iter().filter(|_| has_writers) {
            if self.tools[tool].role == Role::Read && self.tools[tool].kind == Kind::Tool {
                self.try_tool(tool, SURVEY_ATTEMPTS)?;
            }
        }
        for (done, &tool) in gentle.iter().enumerate() {
            self.runner.announce("Calling", (done, order.len()), tool);
            self.try_tool(tool, FIRST_ATTEMPTS)?;
        }
        if order.iter().any(|tool| self.tools[*tool].role != Role::Read) {
            self.retry(gentle, LATER_PASSES)?;
        }
        for (done, &tool) in destructive.iter().enumerate() {
            self.runner.announce("Calling", (gentle.len() + done, order.len()), tool);
            self.try_tool(tool, FIRST_ATTEMPTS)?;
            if self.is_open(tool) && self.replenish(tool)? {
                self.try_tool(tool, LATER_ATTEMPTS)?;
            }
        }
        let undoers: Vec<usize> = gentle
            .iter()
            .copied()
            .filter(|tool| self.tools[*tool].words.any("restore undo recover redo"))
            .collect();
        self.retry(&undoers, 1)?;
        self.call_once_more()?;

        self.confirm_suspects()
    }

    fn calling_order(&self) -> Vec<usize> {
        let has_tools = self.tools.iter().any(|tool| tool.kind == Kind::Tool);
        let mut resources = 0;
        let mut order = Vec::new();
        for (index, tool) in self.tools.iter().enumerate() {
            resources += usize::from(tool.kind == Kind::Resource);
            // Those that only read have their turn while the relay is open, and the others once it is shut.
            let world = &self.runner.context.world;
            let is_held_back = world.user.holds_back_writes()
                && tool.may_go_live(&world.user.allowed_writers) == world.is_relay_shut();
            let is_surplus =
                has_tools && tool.kind == Kind::Resource && resources > MOST_RESOURCES_BESIDE_TOOLS;
            if !is_held_back && !is_surplus {
                order.push(index);
            }
        }
        let cost_of_removal = |tool: &Callable| {
            // Parts go before wholes, and one thing before everything.
            let parts = tool.shape().properties().len()
                + tool.definition["inputSchema"].to_string().matches("\"properties\"").count();
            (tool.words.any("all clear reset purge"), std::cmp::Reverse(parts))
        };
        order.sort_by_cached_key(|index| {
            let tool = &self.tools[*index];
            let is_last = tool.role == Role::Finish && !Role::locks(&tool.words);
            // A browser's other tools need a page, its elements, and at times a click.
            let browses = self.runner.context.world.provided.has(verdict_record::BROWSER);
            let opens = [
                page::navigates(tool),
                tool.words.ends_in("snapshot")
                    && tool.nouns.len() <= 2
                    && !tool.words.any("heap memory"),
                tool.words.ends_in("click"),
            ];
            let turn = opens.iter().position(|is| browses && *is).unwrap_or(opens.len());
            (turn, tool.role, is_last, (tool.role == Role::Remove).then(|| cost_of_removal(tool)))
        });
        order
    }

    /// Tries the open tools again for as long as that opens doors.
    fn retry(&mut self, tools: &[usize], passes: usize) -> Result<(), Halt> {
        for pass in 0..passes {
            let steps = self.script.len();
            for &tool in tools {
                if self.is_open(tool) && self.efforts[tool].steps_at_last_try < self.script.len() {
                    if pass == 1 && self.tools[tool].role == Role::Update {
                        self.replenish(tool)?;
                    }
                    self.try_tool(tool, LATER_ATTEMPTS)?;
                }
            }
            if self.script.len() == steps {
                break;
            }
        }
        Ok(())
    }

    /// Makes again what an earlier call took away. False when there is nothing to make.
    fn replenish(&mut self, remover: usize) -> Result<bool, Halt> {
        let nouns = &self.tools[remover].nouns;
        let makes_it = |step: &&ScriptCall| {
            let maker = &self.tools[step.tool];
            step.is_best
                && maker.role.makes()
                && (maker.role == Role::SetUp || maker.nouns.shared_with(nouns) > 0)
        };
        let mut makers: Vec<ScriptCall> = self.script.iter().filter(makes_it).cloned().collect();
        // Only the closest relatives, in the order in which they were first called.
        let kinship = |step: &ScriptCall| self.tools[step.tool].nouns.shared_with(nouns);
        let closest = makers.iter().map(kinship).max().unwrap_or(0);
        makers.retain(|step| kinship(step) == closest);
        makers.truncate(4);
        for maker in &makers {
            self.repeat_step(maker)?;
        }
        Ok(!makers.is_empty())
    }
}
