//! Blame needs proof: a fault counts only when it comes again, every time, in a fresh sandbox.

use serde_json::Value;
use verdict_record::{Conditions, Origin, WORKSPACE};
use verdict_report::{CallId, Cause};
use verdict_text::mentions;

use super::attempt::call_and_verify;
use super::findings::{Findings, Suspect};
use crate::data;
use crate::model::{Callable, Role};
use crate::reply::Reading;
use crate::steps::Steps;

/// A tool that fails half its calls fails this many more in a row once in 64 times.
const TRIES: usize = 6;
const SLOW_TRIES: usize = 2;

pub enum Retried {
    FailsAgain(CallId),
    /// A failure that comes and goes costs reliability instead. With its proof.
    Works(CallId, Option<String>),
    IsEmpty,
    Unclear,
}

pub(super) fn blamable(
    conditions: &Conditions,
    tools: &[Callable],
    findings: &[Findings],
) -> Vec<Suspect> {
    let command = &conditions.command;
    // A missing client, browser or session makes sound code trip over a null.
    let lacks_a_basis = command.has_dummies
        || tools.iter().zip(findings).any(|(tool, findings)| {
            let cause = findings.lack.as_ref().map(|(cause, ..)| *cause);
            cause == Some(Cause::NeedsCredentials)
                || (tool.role == Role::SetUp
                    && findings.success.is_none()
                    && findings.suspect.is_none())
        });
    // A server may make its tables only in a new file, and so find none in our database.
    let database = format!("{WORKSPACE}/sample.db");
    let has_our_database = conditions.has_back_end()
        || command
            .args()
            .iter()
            .chain(command.env.values())
            .any(|value| value.ends_with(&database));
    let blamable = |findings: &Findings| {
        let suspect = findings.suspect.as_ref().filter(|_| findings.broken.is_none())?;
        let nothing_works =
            findings.success.is_none() && findings.empty.is_none() && findings.lack.is_none();
        let is_input_sound = suspect.origin > Origin::Guess;
        let is_blamable = match suspect.fault.cause {
            _ if has_our_database && mentions(&suspect.fault.detail, data::MISSING_TABLE) => false,
            _ if !suspect.fault.is_certain => {
                is_input_sound
                    && !suspect.may_be_our_filler(findings.refusal.is_some())
                    && nothing_works
                    && !lacks_a_basis
            }
            Cause::InternalError | Cause::UndeclaredArguments | Cause::InvalidResult => {
                is_input_sound || nothing_works
            }
            _ => is_input_sound,
        };
        is_blamable.then(|| suspect.clone())
    };
    findings.iter().filter_map(blamable).collect()
}

/// `arguments` are the suspect's, with the ids of the fresh sandbox.
pub fn retry(steps: &mut Steps, tool: &Callable, arguments: &Value, suspect: &Suspect) -> Retried {
    let is_slow = steps.run.calls[suspect.calls[0]].elapsed().as_secs() >= 1
        || matches!(suspect.fault.cause, Cause::MissingEffect | Cause::WrongAnswer);
    let mut first_again = None;
    let mut tries = if is_slow { SLOW_TRIES } else { TRIES };
    for done in 0..TRIES {
        if done == tries {
            break;
        }
        let Some(mut again) = call_and_verify(steps, tool, arguments) else { break };
        again.compare_with(steps.run, suspect.example.as_ref());
        // A refusal comes by chance more often than a wrong answer does.
        if suspect.example.is_some() && matches!(again.read.reading, Reading::Refusal { .. }) {
            tries = TRIES;
        }
        steps.restore();
        match again.reading {
            Reading::Fault(same) if same.cause == suspect.fault.cause => {
                _ = first_again.get_or_insert(again.read.call)
            }
            Reading::Answer => return Retried::Works(again.read.call, again.proof),
            Reading::Empty => return Retried::IsEmpty,
            _ => break,
        }
    }
    first_again.map_or(Retried::Unclear, Retried::FailsAgain)
}
