//! Trying one tool: drafting input, calling, and learning from the reply.

use std::time::{Duration, Instant};

use serde_json::Value;
use verdict_report::{Cause, Phase};
use verdict_sandbox::Event;

use super::findings::{Refusal, Success, Suspect};
use super::{Explorer, canned, remember};
use crate::callable::Callable;
use crate::error::Halt;
use crate::files::Snapshot;
use crate::input::{Fact, Origin, Search, Setting};
use crate::judge::{Reading, excerpt, is_passing_trouble, needs};
use crate::observed::{paths_changed, shows_local_work};
use crate::perform::{self, Performed};
use crate::role::Role;
use crate::scene::WORKSPACE;
use crate::script::Step;
use crate::words::Words;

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
        let began = Instant::now();
        let mut search = Search::new(tool);
        let (mut left, mut depth, mut has_prepared) = (attempts, 0, false);
        while left > 0
            && !self.findings[index].is_closed()
            && !self.is_out_of_time()
            && began.elapsed() < PATIENCE
        {
            left -= 1;
            let setting = Setting {
                workspace: WORKSPACE,
                server: &self.server_name,
                memory: &self.memory,
                seed: self.seed,
            };
            let Some(draft) = search.next(&setting) else { break };
            let origin = draft.weakest_origin();
            let mut performed = self.attempt(index, &draft.arguments, origin)?;
            let is_first = left + 1 == attempts && attempts > 1;
            for _ in 0..if is_first { RETRIES } else { 0 } {
                let may_pass = match &performed.reading {
                    Reading::Refusal { .. } => {
                        is_passing_trouble(&performed.text) || !draft.has_alternatives()
                    }
                    reading => reading.is_fatal(),
                };
                if !may_pass || self.findings[index].is_closed() || began.elapsed() > PATIENCE {
                    break;
                }
                performed = self.attempt(index, &draft.arguments, origin)?;
            }
            match &performed.reading {
                Reading::Answer => break,
                Reading::Lacks { cause: Cause::NeedsCredentials, .. } => break,
                Reading::Empty | Reading::Lacks { .. } => {
                    search.refused(&draft, "");
                    left = left.min(if performed.reading == Reading::Empty {
                        2 * AFTERTHOUGHTS
                    } else {
                        2
                    });
                }
                Reading::Fault(_) => _ = search.refused(&draft, &performed.text),
                Reading::Refusal { .. } => {
                    let is_progress = search.refused(&draft, &performed.text);
                    let refusal = &mut self.findings[index].refusal;
                    let is_about_us = is_about_our_value(&draft.arguments, &performed.text);
                    let plausibility = if is_about_us { 0 } else { depth + 1 };
                    if refusal
                        .as_ref()
                        .is_none_or(|old| is_progress && plausibility > old.plausibility)
                    {
                        *refusal = Some(Refusal {
                            call: performed.call,
                            text: excerpt(&performed.text),
                            plausibility,
                        });
                    }
                    depth += usize::from(is_progress);
                    if attempts > 1 && !has_prepared && self.prepare_for(index, &performed.text)? {
                        has_prepared = true;
                        search.again();
                    }
                }
            }
        }
        self.findings[index].steps_at_last_try = self.script.len();
        Ok(())
    }

    /// Repeats the call that an error tells us to make first, or the read whose result has gone stale.
    fn prepare_for(&mut self, index: usize, error: &str) -> Result<bool, Halt> {
        let error = crate::words::start_of(error, 2000);
        let is_stale = Words::of(error).any("hash checksum etag stale");
        let is_wanted = |step: &&Step| {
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
    pub(super) fn repeat_step(&mut self, step: &Step) -> Result<(), Halt> {
        let tool = &self.tools[step.tool];
        let performed = step.make(&mut self.stage, self.tools, &step.arguments)?;
        let again = Step { facts: performed.facts, is_best: false, ..step.clone() };
        self.history.push(again.clone());
        if performed.reading.is_success() {
            remember(&mut self.memory, tool, &again);
            self.script.push(again);
        }
        Ok(())
    }

    pub(super) fn attempt(
        &mut self,
        index: usize,
        arguments: &Value,
        origin: Origin,
    ) -> Result<Performed, Halt> {
        if !self.stage.is_usable() {
            self.find_late_culprit()?;
        }
        let tool = &self.tools[index];
        let before = Snapshot::take(&self.stage, arguments)?;
        let mut performed = perform::call_and_verify(
            &mut self.stage,
            Phase::Explore,
            (self.tools, tool),
            arguments,
            &before,
        )?;
        if matches!(performed.reading, Reading::Lacks { .. }) && self.find_earlier_excess()? {
            return self.attempt(index, arguments, origin);
        }
        self.doubt_the_network(tool, arguments, &mut performed)?;
        if let Some(example) = self.example {
            example.judge(&mut performed);
            self.stage.rig().log.mark_example(performed.call);
        }
        let has_written = paths_changed(&performed.events).next().is_some();
        let step = Step {
            tool: index,
            arguments: arguments.clone(),
            facts: std::mem::take(&mut performed.facts),
            elapsed: performed.elapsed,
            // A later example may count on what an earlier one wrote.
            is_undone: has_written
                && self.example.is_none()
                && (performed.reading != Reading::Answer
                    || spoils_samples(tool, &before, &performed.events)),
            is_best: false,
        };
        if step.is_undone {
            before.restore(&self.stage)?;
        }
        if performed.reading.is_fatal() {
            self.investigate(step, &performed)?;
            return Ok(performed);
        }
        self.history.push(step.clone());
        self.note(step, origin, &performed)?;
        if !self.stage.is_usable() && matches!(performed.reading, Reading::Lacks { .. }) {
            self.rebuild()?;
        }
        Ok(performed)
    }

    /// A success that came with a refused connection counts only if the connection was beside the point.
    fn doubt_the_network(
        &mut self,
        tool: &Callable,
        arguments: &Value,
        performed: &mut Performed,
    ) -> Result<(), Halt> {
        let is_unproven = performed.reading == Reading::Answer && performed.proof.is_none();
        let Some(host) = needs::host_needed(&performed.events).filter(|_| is_unproven) else {
            return Ok(());
        };
        // An update check at start lands on whichever call comes first, and does not come again.
        let again = perform::call(&mut self.stage, Phase::Control, tool, arguments)?;
        if needs::host_needed(&again.events).is_some() && !shows_local_work(&performed.events) {
            let detail =
                format!("It tried to reach {host}, so its reply without a network proves nothing.");
            performed.reading = Reading::Lacks { cause: Cause::NeedsNetwork, detail };
        }
        Ok(())
    }

    fn note(&mut self, step: Step, origin: Origin, performed: &Performed) -> Result<(), Halt> {
        let tool = &self.tools[step.tool];
        let findings = &mut self.findings[step.tool];
        match &performed.reading {
            Reading::Answer => self.accept(step, performed)?,
            Reading::Empty => findings.empty = findings.empty.or(Some(performed.call)),
            Reading::Lacks { cause, detail } => {
                findings.lack.get_or_insert((*cause, detail.clone(), performed.call));
            }
            Reading::Refusal { marked } => {
                if !marked {
                    findings.unmarked_error.get_or_insert_with(|| excerpt(&performed.text));
                }
                // A refusal over a stale hash often holds the fresh one.
                let hashes: Vec<_> = step.facts.into_iter().filter(Fact::is_hash).collect();
                self.memory.learn(tool, &hashes);
            }
            Reading::Fault(fault) if tool.accepts(&step.arguments) => findings.suspect(Suspect {
                step,
                position: self.script.len(),
                fault: fault.clone(),
                calls: [performed.call].into_iter().chain(performed.read_back.clone()).collect(),
                origin,
                follows_input: false,
            }),
            Reading::Fault(fault) => {
                _ = findings.stumble.get_or_insert((performed.call, fault.detail.clone()))
            }
        }
        Ok(())
    }

    fn accept(&mut self, step: Step, performed: &Performed) -> Result<(), Halt> {
        let (index, tools) = (step.tool, self.tools);
        let tool = &tools[index];
        remember(&mut self.memory, tool, &step);
        let made = paths_changed(&performed.events)
            .filter(|path| path.starts_with(WORKSPACE) && path.extension().is_some());
        for path in made
            .filter_map(|path| path.to_str())
            .filter(|path| !path.contains("/.") && !step.is_undone)
            .take(4)
        {
            self.memory.learn_file(path.to_owned());
        }
        let mut success = Success::plain(performed.call, performed.proof.clone());
        success.calls.extend(&performed.read_back);
        success.repeats_input = canned::repeats_input(&step.arguments, &performed.text);
        if success.proof.is_none()
            && !shows_local_work(&performed.events)
            && !performed.asked_us
            && !canned::recalls(&self.script, &step.arguments, &performed.text)
        {
            success.unproven_gist = Some(canned::gist(tool, &step.arguments, &performed.text));
            // A step in a guided workflow answers with fixed directions to the next tool.
            let is_guidance = performed.text.len() > 400
                && tools.iter().take(100).any(|other| {
                    other.words.len() > 1
                        && other.name != tool.name
                        && performed.text.contains(&other.name)
                });
            let needs_control =
                !is_guidance && !success.repeats_input && !performed.text.is_empty();
            let controls = canned::controls_for(tool, &step.arguments, &performed.text);
            for control in controls.into_iter().filter(|_| needs_control && self.example.is_none())
            {
                let other = perform::call(&mut self.stage, Phase::Control, tool, &control)?;
                success.is_constant = other.reading == Reading::Answer
                    && canned::is_same_reply(tool, &other.text, &performed.text);
                success.calls.extend(success.is_constant.then_some(other.call));
                self.history.push(Step { arguments: control, facts: Vec::new(), ..step.clone() });
                if !success.is_constant {
                    break;
                }
            }
        }
        // A read is made before and after the writes; the later call is the one to repeat.
        if self.findings[index].success.is_some() {
            self.script
                .iter_mut()
                .filter(|earlier| earlier.tool == index)
                .for_each(|earlier| earlier.is_best = false);
        }
        self.findings[index].success = Some(success);
        self.script.push(Step { is_best: true, ..step });
        Ok(())
    }
}

/// A refusal that quotes a value of ours, or minds a path, says less of the tool than any other.
fn is_about_our_value(arguments: &Value, refusal: &str) -> bool {
    let file_name = |own: &'_ str| {
        own.rsplit('/').next().is_some_and(|name| !name.is_empty() && refusal.contains(name))
    };
    crate::json::strings(arguments).any(file_name)
        || ["EISDIR", "ENOTDIR", "ENOENT", "Is a directory"]
            .iter()
            .any(|sign| refusal.contains(sign))
}

/// Later tools count on the samples. They may gain content, but not lose it or their names.
pub(crate) fn spoils_samples(tool: &Callable, before: &Snapshot, events: &[Event]) -> bool {
    let is_drastic = tool.role == Role::Remove || tool.words.any("rename move encrypt replace");
    before.files().any(|file| {
        let is_changed = paths_changed(events).any(|path| path.starts_with(&file.path));
        let can_grow = crate::words::listed("xlsx docx pptx ipynb db duckdb", file.extension());
        let is_folder = file.bytes.is_none();
        file.exists && is_changed && (is_drastic || !(can_grow || is_folder))
    })
}
