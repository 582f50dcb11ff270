//! Trying one tool: drafting input, calling, and learning from the reply.

use std::time::Duration;

use serde_json::Value;
use verdict_judge::events::paths_changed;
use verdict_judge::model::{Fact, Role};
use verdict_judge::outcomes::{Tried, attempt};
use verdict_judge::reply::{Idleness, Reading, is_passing_trouble};
use verdict_record::{Aim, Input, WORKSPACE};
use verdict_report::{Cause, Phase};
use verdict_text::Words;

use super::explorer::{Explorer, remember};
use crate::error::Halt;
use crate::input::{Search, Setting};
use crate::scenario::{Play, ScriptCall};

/// The time after which no new input is tried for a tool in one pass.
const PATIENCE: Duration = Duration::from_secs(12);

/// How often to send the same input again after an error that may pass.
const RETRIES: usize = 4;

/// How many other inputs to try once a reply has shown that input is hardly the problem.
const AFTERTHOUGHTS: usize = 4;

impl Explorer<'_> {
    pub(super) fn try_tool(&mut self, index: usize, attempts: usize) -> Result<(), Halt> {
        let tools = self.tools;
        let tool = &tools[index];
        let budget = &self.runner.context.budget;
        let (began, seed) = (budget.spent(), self.runner.ask(|_, run| run.seed));
        let is_late = || budget.spent() > began + PATIENCE;
        let mut search = Search::new(tool);
        if !self.is_closed(index) && !self.is_out_of_time() {
            self.prepare_page_for(index)?;
        }
        let (mut left, mut depth, mut has_prepared) = (attempts, 0, false);
        while left > 0 && !self.is_closed(index) && !self.is_out_of_time() && !is_late() {
            left -= 1;
            let setting = Setting {
                workspace: WORKSPACE,
                server: &self.server_name,
                memory: &self.memory,
                provided: self.runner.context.world.provided,
                seed,
            };
            let Some(draft) = search.next(&setting) else { break };
            let input = Input {
                origin: draft.weakest_origin(),
                refusals_cured: depth,
                is_progress: false,
                example: None,
            };
            let is_progress = |refusal: &str| search.is_progress(&draft, refusal);
            let mut tried = self.attempt(index, &draft.arguments, input.clone(), &is_progress)?;
            let has_called_an_api = self.runner.has_called_an_api(tried.read.call);
            if !has_called_an_api && self.common_failure.explains(index, &tried) {
                break;
            }
            if let Some(arguments) = self.on_a_described_route(&tried, &draft.arguments) {
                tried = self.attempt(index, &arguments, input.clone(), &is_progress)?;
            }
            let is_first = left + 1 == attempts && attempts > 1;
            for _ in 0..if is_first { RETRIES } else { 0 } {
                let may_pass = match &tried.reading {
                    Reading::Refusal { .. } => {
                        is_passing_trouble(&tried.read.text) || !draft.has_alternatives()
                    }
                    reading => reading.is_fatal(),
                };
                if !may_pass || self.is_closed(index) || is_late() {
                    break;
                }
                tried = self.attempt(index, &draft.arguments, input.clone(), &is_progress)?;
            }
            match &tried.reading {
                Reading::Answer => break,
                Reading::Lacks { cause: Cause::NeedsCredentials, .. } => break,
                // With no description, no other input could prove more.
                Reading::Lacks { .. }
                    if has_called_an_api && !self.has_a_description(tried.read.call) =>
                {
                    break;
                }
                Reading::Empty | Reading::Lacks { .. } => {
                    let is_help = tried.read.idleness == Some(Idleness::Help);
                    search.refused(&draft, if is_help { &tried.read.text } else { "" });
                    left = left.min(if tried.reading == Reading::Empty {
                        2 * AFTERTHOUGHTS
                    } else {
                        2
                    });
                }
                Reading::Fault(_) => _ = search.refused(&draft, &tried.read.text),
                Reading::Refusal { .. } => {
                    depth += usize::from(search.refused(&draft, &tried.read.text));
                    if attempts > 1 && !has_prepared && self.prepare_for(index, &tried.read.text)? {
                        has_prepared = true;
                        search.again();
                    }
                }
            }
        }
        if attempts > 1 && self.found(index, |findings| findings.success.is_none()) {
            self.common_failure.give_up_on(index);
        }
        self.efforts[index].steps_at_last_try = self.script.len();
        Ok(())
    }

    /// Repeats the call that an error tells us to make first, or the read whose result has gone stale.
    fn prepare_for(&mut self, index: usize, error: &str) -> Result<bool, Halt> {
        let error = verdict_text::start_of(error, 2000);
        let is_stale = Words::of(error).any("hash checksum etag stale");
        let is_wanted = |step: &&ScriptCall| {
            let other = &self.tools[step.tool];
            let gives_a_hash =
                is_stale && other.role == Role::Read && step.facts.iter().any(Fact::is_hash);
            step.is_best
                && step.tool != index
                && other.role < Role::Remove
                && (gives_a_hash || (other.words.len() > 1 && error.contains(&other.name)))
        };
        let Some(step) = self.script.iter().find(is_wanted).cloned() else { return Ok(false) };
        self.repeat_step(&step)?;
        Ok(true)
    }

    /// Makes an earlier call again, for its effect.
    pub(super) fn repeat_step(&mut self, step: &ScriptCall) -> Result<(), Halt> {
        let read = step.make(self.runner, &mut self.session, &step.arguments)?;
        let again = ScriptCall {
            facts: read.facts().to_vec(),
            is_best: false,
            example: None,
            ..step.clone()
        };
        self.history.push(again.clone());
        if read.reading.is_success() {
            remember(&mut self.memory, &self.tools[step.tool], &again);
            self.script.push(again);
        }
        Ok(())
    }

    /// `is_progress` tells whether a refusal is over something new.
    pub(super) fn attempt(
        &mut self,
        index: usize,
        arguments: &Value,
        mut input: Input,
        is_progress: &dyn Fn(&str) -> bool,
    ) -> Result<Tried, Halt> {
        if !self.session.is_usable() {
            self.find_late_culprit()?;
        }
        let (runner, tool) = (self.runner, &self.tools[index]);
        let mut play = Play::new(Phase::Explore, self.history.last().map(|last| last.call));
        let tried = runner.play(&mut self.session, &mut play, |_, steps| {
            attempt(steps, tool, arguments, input.example.as_ref())
        })?;
        let tried = tried.expect("a play that never gives up makes its call");
        if self.has_fetched_a_description() && self.session.is_usable() {
            return self.attempt(index, arguments, input, is_progress);
        }
        let lacks = matches!(tried.reading, Reading::Lacks { .. });
        if lacks && self.find_earlier_excess()? {
            return self.attempt(index, arguments, input, is_progress);
        }
        let step = ScriptCall {
            tool: index,
            arguments: arguments.clone(),
            call: tried.read.call,
            facts: tried.read.facts().to_vec(),
            elapsed: runner.elapsed(tried.read.call),
            // A later example may count on what an earlier one wrote.
            is_undone: input.example.is_none() && tried.spoils_samples(tool),
            is_best: false,
            example: None,
        };
        if step.is_undone {
            play.restore(&self.session)?;
        }
        if !tried.reading.is_fatal() {
            self.history.push(step.clone());
        }
        match &tried.reading {
            Reading::Answer => {
                self.vary(&step, &tried, &input, &mut play)?;
                self.accept(step.clone(), &tried);
            }
            Reading::Refusal { .. } => {
                input.is_progress = is_progress(&tried.read.text);
                // A refusal over a stale hash often holds the fresh one.
                let hashes: Vec<_> =
                    step.facts.iter().filter(|fact| fact.is_hash()).cloned().collect();
                self.memory.learn(tool, &hashes);
            }
            Reading::Fault(_) => {
                _ = self.faulty.insert(step.call, (step.clone(), self.script.len()))
            }
            Reading::Empty if input.example.is_some() => self.script.push(step.clone()),
            Reading::Empty if self.found(index, |findings| findings.empty.is_none()) => {
                self.answered_with_nothing.push(step.clone())
            }
            Reading::Empty | Reading::Lacks { .. } => {}
        }
        runner.end(Aim::Attempt { item: index, input }, play.steps);
        if tried.reading.is_fatal() {
            self.investigate(step, &tried.reading)?;
        } else if lacks && !self.session.is_usable() {
            self.rebuild()?;
        }
        Ok(tried)
    }

    /// Makes the calls with other input by which the judge tells work from a stock reply.
    fn vary(
        &mut self,
        step: &ScriptCall,
        tried: &Tried,
        input: &Input,
        play: &mut Play,
    ) -> Result<(), Halt> {
        let (tool, first) = (&self.tools[step.tool], play.steps.len());
        self.runner.play(&mut self.session, play, |judge, steps| {
            judge.ledger().weigh(steps, tool, tried, input)
        })?;
        for call in play.steps[first..].iter().filter_map(verdict_record::Step::call) {
            let arguments = self.runner.ask(|_, run| run.calls[call].arguments().clone());
            self.history.push(ScriptCall { arguments, call, facts: Vec::new(), ..step.clone() });
        }
        Ok(())
    }

    fn accept(&mut self, step: ScriptCall, tried: &Tried) {
        remember(&mut self.memory, &self.tools[step.tool], &step);
        let made = paths_changed(&tried.events)
            .filter(|path| path.starts_with(WORKSPACE) && path.extension().is_some());
        for path in made
            .filter_map(|path| path.to_str())
            .filter(|path| !path.contains("/.") && !step.is_undone)
            .take(4)
        {
            self.memory.learn_file(path.to_owned());
        }
        // A read is made before and after the writes; the later call is the one to repeat.
        if self.found(step.tool, |findings| findings.success.is_some()) {
            let own = self.script.iter_mut().filter(|earlier| earlier.tool == step.tool);
            own.for_each(|earlier| earlier.is_best = false);
        }
        self.script.push(ScriptCall { is_best: true, ..step });
    }
}
