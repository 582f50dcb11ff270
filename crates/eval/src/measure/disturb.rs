//! A burst of concurrent calls, and a valid call after each malformed one.

use std::time::Duration;

use serde_json::{Map, Value, json};
use verdict_client::{Limit, Reply, Request};
use verdict_report::{Note, Phase};

use super::repeats::mark_of;
use super::{Mark, Measurer};
use crate::callable::{Callable, Kind};
use crate::error::Halt;
use crate::judge::{Reading, is_about_state, is_passing_trouble};
use crate::notes::note;
use crate::perform::Performed;
use crate::role::Role;
use crate::script::Step;

const BURST_SIZE: usize = 8;

/// Silence is a fair answer to a malformed call, so we do not wait long for another.
const MALFORMED_WAIT: Duration = Duration::from_millis(750);

const NO_SUCH_TOOL: &str = "no_such_tool_7781";

impl<'s> Measurer<'_, 's> {
    pub(super) fn disturb(&mut self) -> Result<(), Halt> {
        let steady = self.steady_steps()?;
        let Some(first) = steady.first() else { return Ok(()) };
        self.burst(&steady)?;
        let with_arguments = steady
            .iter()
            .find(|step| step.arguments.as_object().is_some_and(|map| !map.is_empty()));
        let victim = with_arguments.unwrap_or(first);
        let (rig, tool) = (self.stage.rig(), &self.tools[victim.tool]);
        // Some SDKs go down on an unknown method, and a live service has other users.
        let is_guarded = rig.is_remote() && rig.holds_back_writes();
        for (what, request) in malformed_calls(tool, &victim.arguments) {
            if !rig.has_spent(1.0) && (!is_guarded || request.params["name"] == tool.name) {
                self.recover_from(what, &request, first)?;
            }
        }
        Ok(())
    }

    /// A few quick calls that work now and do not use up what they work on. Reads are preferred.
    fn steady_steps(&mut self) -> Result<Vec<&'s Step>, Halt> {
        let is_steady = |step: &&Step| {
            let tally = self.measured.tools.get(&step.tool).map(|repeated| repeated.tally);
            step.is_best && tally.is_some_and(|tally| tally.good > 0 && tally.explained == 0)
        };
        let mut steps: Vec<&Step> = self.script[..self.played].iter().filter(is_steady).collect();
        let rank = |step: &Step| {
            (self.tools[step.tool].role != Role::Read, self.tools[step.tool].role != Role::Other)
        };
        let best = steps.iter().map(|step| rank(step)).min();
        steps.retain(|step| Some(rank(step)) == best);
        steps.sort_by_key(|step| step.elapsed.as_millis() / 250);
        let mut steady = Vec::new();
        for step in steps.into_iter().take(BURST_SIZE) {
            self.revive()?;
            let is_flaky =
                self.measured.tools.get(&step.tool).is_some_and(|repeated| repeated.tally.bad > 0);
            if is_flaky || self.is_still_fair(step)? {
                steady.push(step);
            }
            if steady.len() == 3 || step.elapsed > Duration::from_millis(250) {
                break;
            }
        }
        Ok(steady)
    }

    /// Later steps may have ended what a call needs. A failure that they do not explain is counted.
    fn is_still_fair(&mut self, step: &Step) -> Result<bool, Halt> {
        let performed = self.valid_call(Phase::Prepare, step)?;
        let Mark::Bad(detail) = self.mark(step, &performed) else {
            return Ok(performed.reading.is_success());
        };
        let later = self.script[..self.played].iter().rev();
        let is_undisturbed = later
            .take_while(|later| !std::ptr::eq(*later, step))
            .all(|later| self.tools[later.tool].role == Role::Read);
        let is_trouble =
            matches!(performed.reading, Reading::Fault(_)) || is_passing_trouble(&performed.text);
        self.revive()?;
        let is_its_own = (is_trouble && is_undisturbed)
            || self.valid_call(Phase::Prepare, step)?.reading.is_success();
        if is_its_own {
            self.measured.attempts.repeats.bad += 1;
            self.measured.tools.entry(step.tool).or_default().tally.bad += 1;
            self.note_failure(performed.call, detail, None);
        }
        Ok(is_its_own)
    }

    fn valid_call(&mut self, phase: Phase, step: &Step) -> Result<Performed, Halt> {
        let (tool, arguments) = (&self.tools[step.tool], self.replayer.arguments(step));
        let seen = self.stage.call(phase, &tool.request(&arguments))?;
        Ok(Performed::of(self.stage, tool, &arguments, seen))
    }

    fn mark(&self, step: &Step, performed: &Performed) -> Mark {
        // It has just worked many times in a row, so only a write can have met the state.
        let is_state =
            self.tools[step.tool].role.changes_state() && is_about_state(&performed.text);
        mark_of(performed, !is_state)
    }

    fn burst(&mut self, steady: &[&Step]) -> Result<(), Halt> {
        self.revive()?;
        let slowest = steady.iter().map(|step| step.elapsed).max().unwrap_or_default();
        let size = if slowest > Duration::from_secs(1) { 3 } else { BURST_SIZE };
        let calls: Vec<(&Step, Value)> = steady
            .iter()
            .cycle()
            .take(size)
            .map(|step| (*step, self.replayer.arguments(step)))
            .collect();
        let requests: Vec<Request> = calls
            .iter()
            .map(|(step, arguments)| self.tools[step.tool].request(arguments))
            .collect();
        // Answering one call at a time is allowed, so the deadline leaves room for that.
        let timeout = self.stage.rig().limits().call + slowest * 2 * size as u32;
        for ((step, arguments), seen) in
            calls.iter().zip(self.stage.burst(Phase::Burst, &requests, timeout)?)
        {
            let is_our_budget = seen.reply == Reply::OverLimit(Limit::TotalBytes);
            let performed = Performed::of(self.stage, &self.tools[step.tool], arguments, seen);
            let mark = if is_our_budget { Mark::Explained } else { self.mark(step, &performed) };
            mark.add_to(&mut self.measured.attempts.burst);
            if let Mark::Bad(detail) = mark {
                self.note_failure(
                    performed.call,
                    format!("In a burst of {size} calls at once: {detail}"),
                    None,
                );
            }
        }
        Ok(())
    }

    fn recover_from(&mut self, what: &str, request: &Request, valid: &Step) -> Result<(), Halt> {
        self.revive()?;
        let wait = (MALFORMED_WAIT + valid.elapsed * 2).min(self.stage.rig().limits().call);
        let malformed = self.stage.call_within(Phase::Malformed, request, wait)?;
        if request.params["name"] == NO_SUCH_TOOL
            && matches!(&malformed.reply, Reply::Result(result) if result["isError"] != true)
        {
            self.measured
                .notes
                .push(unknown_tool_accepted(&crate::judge::text_of(&malformed.reply)));
        }
        let performed = self.valid_call(Phase::Recovery, valid)?;
        let mark = self.mark(valid, &performed);
        mark.add_to(&mut self.measured.attempts.recovery);
        if let Mark::Bad(detail) = mark {
            self.note_failure(
                performed.call,
                format!("After {what}: {detail}"),
                Some(malformed.id),
            );
        }
        Ok(())
    }
}

/// Mistakes that a model or a client really makes. Each is still valid JSON-RPC.
fn malformed_calls(tool: &Callable, arguments: &Value) -> Vec<(&'static str, Request)> {
    let method = tool.request(arguments).method;
    let mut calls = vec![
        ("a call with no name", Request::new(method, json!({"arguments": {}}))),
        ("an unknown method", Request::new("verdict/no-such-method", json!({}))),
    ];
    if tool.kind == Kind::Tool {
        calls.push(("a call to an unknown tool", Request::tool(NO_SUCH_TOOL, json!({}))));
    }
    if let Some(given) =
        arguments.as_object().filter(|given| !given.is_empty() && tool.kind == Kind::Tool)
    {
        let mistype = |value: &Value| {
            if value.is_string() { json!({"wrong": "type"}) } else { json!("wrong type") }
        };
        let mistyped: Map<String, Value> =
            given.iter().map(|(name, value)| (name.clone(), mistype(value))).collect();
        calls.push(("a call with arguments of the wrong type", tool.request(&mistyped.into())));
        calls.push(("a call with its arguments missing", tool.request(&json!({}))));
    }
    calls
}

fn unknown_tool_accepted(reply: &str) -> Note {
    let base = note(
        "unknown-tool-accepted",
        "A call to a tool that does not exist was answered as a success.",
        "Answer it with error -32602, or with `isError: true`.",
    );
    Note { sample: Some(crate::judge::excerpt(reply)), ..base }
}
