//! From what was found to each tool's outcome, with its reason and remedy.

use verdict_record::{Conditions, Kind};
use verdict_report::{Basis, CallId, Cause, Item, Note, Outcome, Tally};

use super::findings::Findings;
use super::{canned, stand_in};
use crate::model::Callable;
use crate::notes::{about, note};
use crate::startup::remote_remedy;

pub(crate) fn items(
    tools: &[Callable],
    findings: &[Findings],
    conditions: &Conditions,
) -> (Vec<Item>, Basis) {
    let unmet_runtime = conditions.package.unmet_runtime.as_deref();
    let doubts = canned::doubts(tools, findings);
    let item = |((tool, findings), doubt): ((&Callable, &Findings), Option<&str>)| {
        let is_held_back =
            conditions.holds_back_writes && !tool.may_go_live(&conditions.allowed_writers);
        let (cause, detail, calls) = conclude(findings, doubt, unmet_runtime, is_held_back);
        Item {
            name: tool.name.clone(),
            outcome: cause.map_or(Outcome::Worked, Cause::outcome),
            cause,
            detail,
            remedy: cause.map(|cause| {
                remote_remedy(cause)
                    .filter(|_| conditions.is_remote)
                    .unwrap_or(remedy(cause))
                    .to_owned()
            }),
            calls,
            verified: cause.is_none() && findings.is_verified(),
            repeats: Tally::default(),
            median_ms: None,
            times_ms: Vec::new(),
            definition: tool.definition.clone(),
        }
    };
    let mut items: Vec<_> = tools.iter().zip(findings).zip(doubts).map(item).collect();
    let graded =
        tools.iter().filter(|it| it.kind == Kind::Tool || tools[0].kind != Kind::Tool).count();
    let basis = stand_in::settle_basis(&mut items, findings, graded, conditions);
    (items, basis)
}

fn conclude(
    findings: &Findings,
    doubt: Option<&str>,
    unmet_runtime: Option<&str>,
    is_held_back: bool,
) -> (Option<Cause>, String, Vec<CallId>) {
    let no_input = Some(Cause::NoValidInput);
    if let Some((fault, calls)) = &findings.broken {
        match unmet_runtime.filter(|_| fault.may_be_the_runtimes()) {
            Some(unmet) => {
                let detail = format!("{} That may not be its own doing: it {unmet}.", fault.detail);
                (Some(Cause::NeedsProgram), detail, calls.clone())
            }
            None => (Some(fault.cause), fault.detail.clone(), calls.clone()),
        }
    } else if let Some(success) = findings.best_success().filter(|_| findings.rests_on_the_stand_in)
    {
        let (cause, detail) = stand_in::conclude(&findings.standing);
        (cause, detail, success.calls.clone())
    } else if let Some(success) = findings.best_success() {
        let detail = doubt.or(success.proof.as_deref()).unwrap_or("It gave a real result.");
        (doubt.and(no_input), detail.to_owned(), success.calls.clone())
    } else if is_held_back {
        let detail = "It is not marked read-only, and a real service could be reached.";
        (Some(Cause::HeldBack), detail.to_owned(), Vec::new())
    } else if let Some((cause, detail, call)) = &findings.lack {
        (Some(*cause), detail.clone(), vec![*call])
    } else if let Some(call) = findings.empty {
        (
            no_input,
            "Its answers were empty or said that nothing changed, which proves little.".to_owned(),
            vec![call],
        )
    } else if let Some((call, detail)) = findings.unblamed() {
        (
            no_input,
            format!("{detail} We could not show that our input was not the cause."),
            vec![call],
        )
    } else if let Some(refusal) = &findings.refusal {
        (
            no_input,
            format!("It refused the best input that we found: {}", refusal.text),
            vec![refusal.call],
        )
    } else {
        (Some(Cause::OutOfTime), "It was not called.".to_owned(), Vec::new())
    }
}

fn remedy(cause: Cause) -> &'static str {
    match cause {
        Cause::Crashed => "Catch the failure inside the tool and return it as an error result.",
        Cause::Hung => "Give the tool's work a deadline, and answer every call.",
        Cause::InternalError => "Run the call above and fix the exception that it raises.",
        Cause::InvalidResult => "Return a result of the form that the MCP specification gives.",
        Cause::BreaksOutputSchema => {
            "Make the result and `outputSchema` agree; clients reject a result that breaks it."
        }
        Cause::WrongAnswer => "Run the call above and compare its result with the right one.",
        Cause::MissingEffect => "Report success only once the change is made.",
        Cause::UndeclaredArguments => {
            "Publish the tool's real arguments in `inputSchema`; a model sees nothing else."
        }
        Cause::NoValidInput => {
            "Examples in the schema or the description help a model as much as they help us."
        }
        Cause::NeedsCredentials => {
            "Give them with --env NAME=VALUE, and the service with --allow-host."
        }
        Cause::NeedsNetwork => "Let it reach its service with --allow-host.",
        Cause::NeedsProgram => "Install the program system-wide, and check again.",
        Cause::HeldBack => {
            "Add --allow-write TOOL, or --allow-writes for all, if changes to the real service are acceptable."
        }
        Cause::OutOfTime => "Raise the limit that was reached, or --evaluation-timeout.",
    }
}

pub(crate) fn notes(tools: &[Callable], findings: &[Findings]) -> Vec<Note> {
    let noted = |pick: fn(&Findings) -> Option<&String>, base: Note| {
        let affected = tools.iter().zip(findings).filter(|(_, findings)| pick(findings).is_some());
        let sample = findings.iter().find_map(pick).cloned();
        about(affected.map(|(tool, _)| tool.name.clone()).collect(), Note { sample, ..base })
    };
    let unmarked = note(
        "error-as-success",
        "It sent errors as successful results.",
        "Set `isError: true` on a failure, so that clients and models can tell.",
    );
    let unchecked = note(
        "unchecked-input",
        "A tool that works raised an exception on other input that we tried.",
        "Check the input first, and say what is wrong with it.",
    );
    let notes = [
        noted(|findings| findings.unmarked_error.as_ref(), unmarked),
        noted(
            |findings| findings.success.as_ref().and(findings.unblamed()).map(|(_, detail)| detail),
            unchecked,
        ),
    ];
    notes.into_iter().flatten().collect()
}
