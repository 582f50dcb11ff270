//! Tools that appear only after some call. The server is evaluated again with that call after each start.

use std::collections::BTreeSet;

use serde_json::Value;
use verdict_client::{ListKind, Request as Message};
use verdict_provision::Watch;
use verdict_record::{Kind, Run};
use verdict_report::Phase;

use super::flags::lost_flags;
use crate::budget::Work;
use crate::error::{Error, Halt};
use crate::pipeline::{self, Tested};
use crate::progress::{Progress, Reporter};
use crate::request::Request;
use crate::session::{Context, Session};

/// New tools may bring more.
const MOST_ROUNDS: usize = 2;
const MOST_CALLS: usize = 150;

pub(super) fn evaluate<'a>(
    context: &dyn Fn() -> Context<'a>,
    request: &Request,
    seed: u64,
    progress: Reporter,
) -> Result<Tested, Error> {
    let mut tested = pipeline::evaluate(context(), request, seed, progress)?;
    for _ in 0..MOST_ROUNDS {
        let first = listed(&tested.run);
        let later =
            tested.run.relisting.as_ref().map(|it| names(&it.definitions)).unwrap_or_default();
        // On a real service a call may not be made again for each start.
        if later.is_subset(&first) || request.user_settings().holds_back_writes() {
            break;
        }
        progress(Progress::Step("Finding the call after which more tools appear".to_owned()));
        let opening =
            match openers(&context().opening_with(tested.run.opening_calls.clone()), &tested.run) {
                Ok(more) => [tested.run.opening_calls.clone(), more].concat(),
                Err(Halt::Ours(error)) => return Err(error),
                Err(Halt::Stopped(_)) => break,
            };
        let fuller = pipeline::evaluate(context().opening_with(opening), request, seed, progress)?;
        // It must hide no tool and no flag that the first found.
        if first.len() >= listed(&fuller.run).len()
            || !first.is_subset(&listed(&fuller.run))
            || !lost_flags(&tested.evaluation.flags, &fuller.evaluation.flags).is_empty()
        {
            break;
        }
        tested = fuller;
    }
    Ok(tested)
}

fn names(definitions: &[Value]) -> BTreeSet<String> {
    definitions.iter().filter_map(|it| it["name"].as_str()).map(str::to_owned).collect()
}

fn listed(run: &Run) -> BTreeSet<String> {
    run.listings
        .iter()
        .filter(|it| it.kind == Kind::Tool)
        .flat_map(|it| names(&it.definitions))
        .collect()
}

/// Makes the first calls of a run again, and keeps each after which the list grew.
fn openers(context: &Context, run: &Run) -> Result<Vec<Value>, Halt> {
    let (mut session, mut known, mut openers) =
        (Session::start(context, Watch::Unobserved)?, listed(run), Vec::new());
    let calls = run.calls.iter().filter(|it| {
        it.phase == Phase::Explore && it.method == "tools/call" && !it.reply.is_lost()
    });
    for call in
        calls.take(MOST_CALLS).take_while(|_| !context.budget.is_too_late_for(Work::Exploring))
    {
        let (client, timeout) = (session.client(), context.limits.call);
        client.send(&Message::new(&call.method, call.params.clone()), timeout);
        let Ok(now) = client.list(ListKind::Tools, timeout) else { break };
        if !names(&now).is_subset(&known) {
            known.extend(names(&now));
            openers.push(call.params.clone());
        }
    }
    Ok(openers)
}
