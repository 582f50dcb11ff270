//! A burst of concurrent calls, and a valid call after each malformed one.

use std::time::Duration;

use serde_json::{Map, Value, json};
use verdict_client::Request;
use verdict_judge::model::{Callable, Role};
use verdict_record::{Aim, Kind, Mistake, Purpose, Step};
use verdict_report::{Phase, Tally};

use super::measurer::Measurer;
use crate::budget::Work;
use crate::error::Halt;
use crate::scenario::ScriptCall;
use crate::session::Outgoing;

const BURST_SIZE: usize = 8;

/// Silence is a fair answer to a malformed call, so we do not wait long for another.
const MALFORMED_WAIT: Duration = Duration::from_millis(750);

const NO_SUCH_TOOL: &str = "no_such_tool_7781";

impl<'s> Measurer<'_, '_, 's> {
    pub(super) fn disturb(&mut self) -> Result<(), Halt> {
        let steady = self.steady_steps()?;
        let Some(first) = steady.first() else { return Ok(()) };
        self.burst(&steady)?;
        let with_arguments = steady
            .iter()
            .find(|step| step.arguments.as_object().is_some_and(|map| !map.is_empty()));
        let victim = with_arguments.unwrap_or(first);
        let (context, tool) = (self.runner.context, &self.runner.tools[victim.tool]);
        // Some SDKs go down on an unknown method, and a live service has other users.
        let is_guarded = context.is_remote() && context.world.user.holds_back_writes();
        for (mistake, request) in malformed_calls(tool, &victim.arguments) {
            if !self.runner.is_too_late_for(Work::Anything)
                && (!is_guarded || request.params["name"] == tool.name)
            {
                self.recover_from(mistake, request, first)?;
            }
        }
        Ok(())
    }

    /// A few quick calls that work now and do not use up what they work on. Reads are preferred.
    fn steady_steps(&mut self) -> Result<Vec<&'s ScriptCall>, Halt> {
        let is_steady = |step: &&ScriptCall| {
            let tally = self.tally(step);
            step.is_best && tally.is_some_and(|tally| tally.good > 0 && tally.explained == 0)
        };
        let mut steps: Vec<&ScriptCall> =
            self.script[..self.played].iter().filter(is_steady).collect();
        let rank = |step: &ScriptCall| {
            (
                self.runner.tools[step.tool].role != Role::Read,
                self.runner.tools[step.tool].role != Role::Other,
            )
        };
        let best = steps.iter().map(|step| rank(step)).min();
        steps.retain(|step| Some(rank(step)) == best);
        steps.sort_by_key(|step| step.elapsed.as_millis() / 250);
        let mut steady = Vec::new();
        for step in steps.into_iter().take(BURST_SIZE) {
            self.revive()?;
            let is_flaky = self.tally(step).is_some_and(|tally| tally.bad > 0);
            if is_flaky || self.is_still_fair(step)? {
                steady.push(step);
            }
            if steady.len() == 3 || step.elapsed > Duration::from_millis(250) {
                break;
            }
        }
        Ok(steady)
    }

    /// Whether a call still works, or has failed in a way that later steps do not explain.
    fn is_still_fair(&mut self, step: &ScriptCall) -> Result<bool, Halt> {
        let runner = self.runner;
        let id = self.call(Phase::Prepare, step)?;
        if !runner.ask(|judge, run| judge.has_failed(run, id)) {
            return Ok(runner.read(id).reading.is_success());
        }
        let later = self.script[..self.played].iter().rev();
        let is_undisturbed = later
            .take_while(|later| !std::ptr::eq(*later, step))
            .all(|later| runner.tools[later.tool].role == Role::Read);
        self.revive()?;
        let mut steps = vec![Step::Call { id, purpose: Purpose::Main }];
        if !(is_undisturbed && runner.read(id).is_trouble()) {
            steps.push(Step::Call {
                id: self.call(Phase::Prepare, step)?,
                purpose: Purpose::Control,
            });
        }
        runner.end(Aim::Recheck { item: step.tool, is_undisturbed }, steps);
        Ok(self.tally(step).is_some_and(|tally| tally.bad > 0))
    }

    fn tally(&self, step: &ScriptCall) -> Option<Tally> {
        self.runner.ask(|judge, _| judge.tally(step.tool))
    }

    fn burst(&mut self, steady: &[&ScriptCall]) -> Result<(), Halt> {
        self.revive()?;
        let slowest = steady.iter().map(|step| step.elapsed).max().unwrap_or_default();
        let size = if slowest > Duration::from_secs(1) { 3 } else { BURST_SIZE };
        let planned: Vec<_> =
            steady.iter().map(|step| (*step, self.replayer.arguments(step))).collect();
        let calls = planned.iter().cycle().take(size).map(|(step, arguments)| {
            Outgoing::to(&self.runner.tools[step.tool], arguments, Phase::Burst, Some(step.call))
        });
        // Answering one call at a time is allowed, so the deadline leaves room for that.
        let timeout = self.runner.context.limits.call + slowest * 2 * size as u32;
        let made = self.session.burst(calls.collect(), timeout)?;
        let steps = made.into_iter().map(|id| Step::Call { id, purpose: Purpose::Main });
        self.runner.end(Aim::Burst, steps.collect());
        Ok(())
    }

    fn recover_from(
        &mut self,
        mistake: Mistake,
        request: Request,
        valid: &ScriptCall,
    ) -> Result<(), Halt> {
        self.revive()?;
        let wait = (MALFORMED_WAIT + valid.elapsed * 2).min(self.runner.context.limits.call);
        let malformed =
            self.session.call_within(Outgoing::by_hand(request, Phase::Malformed), wait)?;
        let after = self.call(Phase::Recovery, valid)?;
        let steps = [(malformed, Purpose::Main), (after, Purpose::Witness)];
        let steps = steps.map(|(id, purpose)| Step::Call { id, purpose });
        self.runner.end(Aim::Recover { mistake }, steps.into());
        Ok(())
    }
}

fn malformed_calls(tool: &Callable, arguments: &Value) -> Vec<(Mistake, Request)> {
    let method = tool.request(arguments).0;
    let mut calls = vec![
        (Mistake::NoName, Request::new(method, json!({"arguments": {}}))),
        (Mistake::UnknownMethod, Request::new("verdict/no-such-method", json!({}))),
    ];
    if tool.kind == Kind::Tool {
        calls.push((Mistake::UnknownTool, Request::tool(NO_SUCH_TOOL, json!({}))));
    }
    if let Some(given) =
        arguments.as_object().filter(|given| !given.is_empty() && tool.kind == Kind::Tool)
    {
        let request =
            |arguments: &Value| Outgoing::to(tool, arguments, Phase::Malformed, None).request;
        let mistype = |value: &Value| {
            if value.is_string() { json!({"wrong": "type"}) } else { json!("wrong type") }
        };
        let mistyped: Map<String, Value> =
            given.iter().map(|(name, value)| (name.clone(), mistype(value))).collect();
        calls.push((Mistake::WrongTypes, request(&mistyped.into())));
        calls.push((Mistake::MissingArguments, request(&json!({}))));
    }
    calls
}
