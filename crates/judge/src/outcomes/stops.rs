//! Putting a crash or a hang on the call behind it, which is often not the call that it lands on.

use verdict_record::{Call, Purpose, Reply, Run, Scenario};
use verdict_report::{CallId, Cause};

use super::findings::Findings;
use super::ledger::Ledger;
use crate::data;
use crate::model::Callable;
use crate::reply::{Fault, Reader, Reading};

/// Chance alone can stop a server once.
const FEWEST_STOPS: usize = 2;

/// Whether a call found the server gone or deaf.
pub fn is_stopped(call: &Call) -> bool {
    matches!(call.reply, Reply::Closed { .. } | Reply::TimedOut)
}

impl Ledger {
    /// The scenario makes the `first` call again, in a sandbox that the calls before it left alive.
    pub(crate) fn add_stop(
        &mut self,
        run: &Run,
        reader: &Reader,
        tool: &Callable,
        first: CallId,
        scenario: &Scenario,
    ) {
        let Reading::Fault(fault) = reader.read(run, first).reading.clone() else { return };
        let mut calls = vec![first];
        for again in scenario.calls_for(Purpose::Main) {
            match &reader.read(run, again).reading {
                reading if reading.is_fatal() => calls.push(again),
                reading if reading.is_success() => calls.truncate(1),
                _ => {}
            }
        }
        let findings = &mut self.findings[tool.position];
        if calls.len() > 1 && tool.accepts(run.calls[first].arguments()) {
            calls.truncate(2);
            findings.broken = Some((fault, calls));
        } else {
            findings.stumble = Some((first, fault.detail));
        }
    }

    /// Each witness follows the tool's call in a fresh sandbox, and each control follows another call
    /// in its place. True when the tool is found to stop the server.
    pub(crate) fn add_culprit(
        &mut self,
        run: &Run,
        tool: &Callable,
        victims: &[usize],
        scenario: &Scenario,
    ) -> bool {
        let [calls, witnesses, controls] = [Purpose::Main, Purpose::Witness, Purpose::Control]
            .map(|purpose| scenario.calls_for(purpose).collect::<Vec<_>>());
        let stopped = |call: &CallId| is_stopped(&run.calls[*call]);
        // A server that dies after so many calls, whichever they are, is unreliable, with no one
        // tool to blame.
        let is_proven = witnesses.len() >= FEWEST_STOPS
            && witnesses.iter().all(stopped)
            && !controls.iter().any(stopped);
        let (Some(&call), Some(&witness), true) = (calls.last(), witnesses.last(), is_proven)
        else {
            return false;
        };
        let broken = |cause, detail| Some((Fault::certain(cause, detail), vec![call, witness]));
        let untested =
            |cause, detail| Findings { lack: Some((cause, detail, call)), ..Findings::default() };
        let findings = &mut self.findings[tool.position];
        match &run.calls[witness].reply {
            _ if !run.calls[call].activity.exchanges.is_empty() => {
                *findings = untested(
                    Cause::NeedsNetwork,
                    "The server stopped soon after an answer that we made.".to_owned(),
                );
            }
            // We ended it, so it is no crash.
            Reply::Closed { limit: Some(limit), .. } => {
                *findings =
                    untested(Cause::OutOfTime, format!("It was stopped at the limit of {limit}."));
            }
            Reply::Closed { .. } if tool.words.any(data::SHUTDOWN_VERBS) => {
                let detail = "The server ended soon after, which may be what this tool is for.";
                *findings = untested(Cause::NoValidInput, detail.to_owned());
            }
            Reply::Closed { .. } => {
                findings.broken = broken(Cause::Crashed, "The server died soon after this call.")
            }
            _ => {
                findings.broken =
                    broken(Cause::Hung, "After this call the server answered nothing more.")
            }
        }
        for victim in victims {
            self.findings.get_mut(*victim).into_iter().for_each(|victim| victim.stumble = None);
        }
        true
    }
}
