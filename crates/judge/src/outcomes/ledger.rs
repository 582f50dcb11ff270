//! What the scenarios so far have shown of each item.

use serde_json::Value;
use verdict_record::{Input, Purpose, Run, Scenario};
use verdict_text::{excerpt, strings};

use super::attempt::{Tried, attempt};
use super::canned;
use super::confirm::{self, Retried};
use super::findings::{Findings, Refusal, Success, Suspect};
use crate::data;
use crate::model::Callable;
use crate::reply::{Idleness, Reading};
use crate::steps::Steps;

pub struct Ledger {
    /// By position in the catalogue.
    pub findings: Vec<Findings>,
    /// The arguments of the attempts that worked.
    given: Vec<Value>,
}

impl Ledger {
    pub(crate) fn new(tools: &[Callable]) -> Self {
        Self { findings: tools.iter().map(|_| Findings::default()).collect(), given: Vec::new() }
    }

    /// What an answer shows of real work. It may want the same call with other input.
    pub fn weigh(
        &self,
        steps: &mut Steps,
        tool: &Callable,
        tried: &Tried,
        input: &Input,
    ) -> Success {
        canned::weigh(steps, tool, tried, &self.given, input.example.is_none())
    }

    pub(crate) fn add_attempt(
        &mut self,
        steps: &mut Steps,
        tool: &Callable,
        input: &Input,
        scenario: &Scenario,
    ) -> Option<()> {
        let arguments = main_arguments(steps.run, scenario)?;
        let tried = attempt(steps, tool, arguments, input.example.as_ref())?;
        let success =
            (tried.reading == Reading::Answer).then(|| self.weigh(steps, tool, &tried, input));
        let (call, text) = (tried.read.call, &tried.read.text);
        let findings = &mut self.findings[tool.position];
        match tried.reading {
            Reading::Answer => {
                if input.example.is_some() && tried.proof.is_some() {
                    findings.proven.get_or_insert(Success::plain(call, tried.proof));
                }
                findings.success = success;
                findings.rests_on_the_stand_in = tried.read.is_as_described;
                self.given.push(arguments.clone());
            }
            Reading::Empty if tried.read.idleness == Some(Idleness::Help) => {
                _ = findings.refusal.get_or_insert(Refusal {
                    call,
                    text: excerpt(text),
                    plausibility: 0,
                })
            }
            Reading::Empty => {
                findings.empty.get_or_insert(call);
                findings.empty_gist.get_or_insert_with(|| canned::gist(tool, arguments, text));
            }
            Reading::Lacks { cause, detail } => {
                _ = findings.lack.get_or_insert((cause, detail, call))
            }
            Reading::Refusal { marked } => {
                if !marked {
                    findings.unmarked_error.get_or_insert_with(|| excerpt(text));
                }
                let plausibility =
                    if is_about_our_value(arguments, text) { 0 } else { input.refusals_cured + 1 };
                let is_better =
                    |old: &Refusal| input.is_progress && plausibility > old.plausibility;
                if input.example.is_none() && findings.refusal.as_ref().is_none_or(is_better) {
                    findings.refusal = Some(Refusal { call, text: excerpt(text), plausibility });
                }
            }
            // The scenarios that follow show whose doing it was.
            reading if reading.is_fatal() => {}
            Reading::Fault(fault) if is_fair(tool, arguments, input) => findings.suspect(Suspect {
                item: tool.position,
                example: input.example.clone(),
                fault,
                calls: [call].into_iter().chain(tried.read_back).collect(),
                origin: input.origin,
                follows_input: false,
            }),
            // A remark tells of an example that breaks the schema.
            Reading::Fault(_) if input.example.is_some() => {}
            Reading::Fault(fault) => _ = findings.stumble.get_or_insert((call, fault.detail)),
        }
        Some(())
    }

    /// The faults on input that we can vouch for, which are to be tried in a fresh sandbox.
    pub fn suspects(&self, run: &Run, tools: &[Callable]) -> Vec<Suspect> {
        confirm::blamable(&run.conditions, tools, &self.findings)
    }

    pub(crate) fn add_confirmation(
        &mut self,
        steps: &mut Steps,
        tool: &Callable,
        mut suspect: Suspect,
        scenario: &Scenario,
    ) -> Option<()> {
        let retried = confirm::retry(steps, tool, main_arguments(steps.run, scenario)?, &suspect);
        let findings = &mut self.findings[tool.position];
        findings.suspect = None;
        match retried {
            Retried::FailsAgain(call) => {
                suspect.calls.push(call);
                findings.broken = Some((suspect.fault, suspect.calls));
            }
            Retried::Works(call, proof) => {
                findings.rests_on_the_stand_in |=
                    !steps.run.calls[call].activity.exchanges.is_empty();
                findings.success.get_or_insert(Success::plain(call, proof));
            }
            Retried::IsEmpty => {}
            Retried::Unclear => findings.stumble = Some((suspect.calls[0], suspect.fault.detail)),
        }
        Some(())
    }
}

/// Blame needs input that meets the schema, unless an example breaks it on purpose.
fn is_fair(tool: &Callable, arguments: &Value, input: &Input) -> bool {
    input.example.as_ref().is_some_and(|example| example.is_error) || tool.accepts(arguments)
}

fn main_arguments<'a>(run: &'a Run, scenario: &Scenario) -> Option<&'a Value> {
    Some(run.calls[scenario.calls_for(Purpose::Main).next()?].arguments())
}

/// A refusal that quotes a value of ours, or minds a path, says less of the tool than any other.
fn is_about_our_value(arguments: &Value, refusal: &str) -> bool {
    let file_name = |own: &'_ str| {
        own.rsplit('/').next().is_some_and(|name| !name.is_empty() && refusal.contains(name))
    };
    strings(arguments).any(file_name) || data::PATH_ERRORS.iter().any(|sign| refusal.contains(sign))
}
