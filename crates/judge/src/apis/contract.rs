//! The rule for a tool whose API has a description: what lets it work, and what may blame it.

use serde_json::Value;
use verdict_record::{Answered, Exchange, Purpose, Upstream};
use verdict_report::{CallId, Cause, Handling};
use verdict_text::{Words, excerpt, strings};

use super::failures::handling;
use crate::model::Callable;
use crate::reply::stand_in::requests_of;
use crate::reply::{Fault, Read, Reading};
use crate::steps::Steps;

#[derive(Debug, Clone, Default)]
pub enum Standing {
    #[default]
    Unknown,
    /// Its requests are as described, it relays the answer, and it reports a refusal.
    Kept,
    /// It is not known to work, for this reason.
    Doubted(String),
    /// It counts once it is seen again in a fresh sandbox.
    Breached(Fault, Vec<CallId>),
}

pub fn hold_to_contract(steps: &mut Steps, tool: &Callable, arguments: &Value) -> Option<Standing> {
    let usual = steps.call(tool, arguments, Purpose::Main)?;
    let requests = requests_of(&steps.run.calls[usual.call]);
    let may_accuse = !requests.is_empty()
        && tool.accepts(arguments)
        && requests.iter().all(|it| {
            it.route.is_some() && it.description.as_ref().is_some_and(|it| it.may_accuse)
        });
    let cause = if tool.role.changes_state() { Cause::MissingEffect } else { Cause::WrongAnswer };
    let breach = |cause, detail: String, call| {
        Some(Standing::Breached(Fault::certain(cause, detail), vec![call]))
    };
    if let Some(detail) =
        requests.iter().find_map(|it| omission(tool, arguments, it)).filter(|_| may_accuse)
    {
        return breach(cause, detail, usual.call);
    }
    if may_accuse
        && throws(&usual).is_some()
        && requests.iter().all(|it| it.answered == Answered::Example)
    {
        let again = steps.call_while(Some(Upstream::Unaltered), tool, arguments, Purpose::Main)?;
        let detail = format!(
            "It cannot read the example answer in its API's own description. {}",
            throws(&again)?
        );
        return breach(Cause::InternalError, detail, again.call);
    }
    usual.is_as_described.then_some(())?;
    let refused = steps.call_while(Some(Upstream::Forbidden), tool, arguments, Purpose::Main)?;
    match handling(&steps.run.calls[refused.call], &refused)? {
        Handling::Reported | Handling::Unmarked => Some(Standing::Kept),
        Handling::ClaimedSuccess => {
            let detail = format!(
                "Its API refused every request with 403, and it reported success: {}",
                excerpt(&refused.text)
            );
            breach(cause, detail, refused.call)
        }
        _ => Some(Standing::Doubted("It gave no reply when its API refused it.".to_owned())),
    }
}

fn throws(read: &Read) -> Option<&str> {
    match &read.own {
        Reading::Fault(fault) if fault.cause == Cause::InternalError => Some(&fault.detail),
        _ => None,
    }
}

/// A required parameter that no caller could have supplied.
fn omission(tool: &Callable, arguments: &Value, request: &Exchange) -> Option<String> {
    let (route, description) = (request.route.as_ref()?, request.description.as_ref()?);
    let shape = tool.shape();
    let left_out: Vec<_> =
        shape.properties().into_iter().filter(|it| arguments.get(&it.name).is_none()).collect();
    // What the caller puts into a structure or a path of its own is the caller's to get right.
    let is_free = arguments.as_object()?.values().any(|it| it.is_object() || it.is_array())
        || strings(arguments).any(|it| it.starts_with(['/', '{']))
        || left_out
            .iter()
            .any(|it| tool.definition["inputSchema"]["properties"][&it.name]["type"] == "object");
    let was_ours_to_give = |name: &str| {
        left_out.iter().any(|it| Words::of(&it.name).shared_with(&Words::of(name)) > 0)
    };
    let missing = route.missing.iter().find(|name| !is_free && !was_ours_to_give(name))?;
    Some(format!(
        "Its {} {} lacks `{missing}`, which {} requires.",
        request.method, route.template, description.title
    ))
}
