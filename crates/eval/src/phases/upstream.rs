//! Tools that call a web API: holding each to its description, and then making the API fail.

use std::time::Duration;

use serde_json::Value;
use verdict_client::Request;
use verdict_judge::apis::{Standing, hold_to_contract};
use verdict_judge::model::Role;
use verdict_provision::Watch;
use verdict_record::{Aim, Kind, Purpose, Step, Upstream, WORKSPACE};
use verdict_report::{CallId, Phase};
use verdict_text::Words;

use crate::budget::Work;
use crate::error::Halt;
use crate::input::{Memory, Search, Setting};
use crate::scenario::{Play, Replayer, Runner, ScriptCall};
use crate::session::{Context, Outgoing, Session};

/// A tool may wait before it tries again.
const PATIENCE: Duration = Duration::from_secs(4);
/// After this, no more tools meet a failure. Those of one server mostly take it alike.
const TIME_FOR_A_FAILURE: Duration = Duration::from_millis(400);
const FAILURES: [Upstream; 8] = [
    Upstream::Redirected,
    Upstream::Unauthorized,
    Upstream::Forbidden,
    Upstream::Dropped,
    Upstream::Failing,
    Upstream::Page,
    Upstream::Throttled,
    Upstream::Cut,
];

/// A tool's call that reached the stand-in.
pub(crate) struct Caller {
    pub item: usize,
    call: CallId,
    arguments: Value,
    is_described: bool,
}

/// Each tool's best such call, or else its first. Those that write come first, as a failure matters most there.
pub(crate) fn callers(runner: &Runner, script: &[ScriptCall]) -> Vec<Caller> {
    let mut callers: Vec<Option<Caller>> = runner.tools.iter().map(|_| None).collect();
    let run = runner.context.recorder.run();
    let best = script.iter().filter(|step| step.is_best).map(|step| step.call);
    let explored = (0..run.calls.len()).filter(|id| run.calls[*id].phase == Phase::Explore);
    for (id, call) in best.chain(explored).map(|id| (id, &run.calls[id])) {
        let requests = &call.activity.exchanges;
        let Some(item) = call.item.filter(|it| runner.tools[*it].kind == Kind::Tool) else {
            continue;
        };
        if !requests.is_empty() && !call.reply.is_lost() {
            let is_described = requests.iter().any(|it| it.route.is_some());
            callers[item].get_or_insert(Caller {
                item,
                call: id,
                arguments: call.arguments().clone(),
                is_described,
            });
        }
    }
    let mut callers: Vec<_> = callers.into_iter().flatten().collect();
    callers.sort_by_key(|it| runner.tools[it.item].role == Role::Read);
    callers
}

impl Caller {
    /// Its call to an API that stays silent, in a sandbox of its own, so that the wait holds up nothing else.
    pub fn stalled<'a>(
        &self,
        runner: &Runner<'_>,
        context: &'a Context<'a>,
    ) -> impl FnOnce() -> Result<CallId, Halt> + use<'a> {
        let (request, follows) =
            (Request::tool(&runner.tools[self.item].name, self.arguments.clone()), Some(self.call));
        move || {
            let call = Outgoing {
                upstream: Some(Upstream::Stalled),
                follows,
                ..Outgoing::by_hand(request, Phase::Control)
            };
            Ok(Session::start(context, Watch::Observed)?
                .call_within(call, context.limits.stall.min(context.limits.call))?)
        }
    }
}

pub(crate) fn test(
    runner: &Runner,
    session: &mut Session,
    script: &[ScriptCall],
    callers: &[Caller],
) -> Result<(), Halt> {
    let standing = |caller: &Caller| {
        runner.ask(|judge, _| judge.ledger().findings[caller.item].standing.clone())
    };
    for caller in callers.iter().filter(|it| it.is_described) {
        hold(runner, session, caller, false)?;
        if matches!(standing(caller), Standing::Kept) {
            send(runner, session, caller, &with_options(runner, caller), None)?;
        }
    }
    let mut breaches =
        callers.iter().filter(|it| matches!(standing(it), Standing::Breached(..))).peekable();
    if breaches.peek().is_some() {
        let mut fresh = Session::start(runner.context, Watch::Observed)?;
        let set_up: Vec<_> =
            script.iter().filter(|it| runner.tools[it.tool].role == Role::SetUp).cloned().collect();
        Replayer::default().play_all(runner, &mut fresh, &set_up)?;
        breaches.try_for_each(|caller| hold(runner, &mut fresh, caller, true))?;
    }
    for failure in FAILURES {
        let began = runner.context.budget.spent();
        let has_met_it =
            |it: &&Caller| failure == Upstream::Forbidden && matches!(standing(it), Standing::Kept);
        for caller in callers.iter().filter(|it| !has_met_it(it)) {
            if runner.context.budget.spent() > began + TIME_FOR_A_FAILURE {
                break;
            }
            let sent = send(runner, session, caller, &caller.arguments, Some(failure))?;
            // A limit of its own must not hide where its key goes.
            if failure == Upstream::Redirected
                && sent.is_some_and(|id| runner.ask(|judge, run| judge.is_throttled(run, id)))
            {
                session.ends_within(Duration::from_millis(1100));
                send(runner, session, caller, &caller.arguments, Some(failure))?;
            }
        }
    }
    if session.is_usable() { Ok(()) } else { session.restart() }
}

fn hold(
    runner: &Runner,
    session: &mut Session,
    caller: &Caller,
    is_retrial: bool,
) -> Result<(), Halt> {
    if !session.is_usable() {
        session.restart()?;
    }
    let phase = if is_retrial { Phase::Confirm } else { Phase::Control };
    let mut play = Play::new(phase, Some(caller.call)).while_there_is_time_for(Work::Confirming);
    runner.play(session, &mut play, |_, steps| {
        hold_to_contract(steps, &runner.tools[caller.item], &caller.arguments)
    })?;
    runner.end(Aim::Contract { item: caller.item, is_retrial }, play.steps);
    Ok(())
}

/// Its arguments, and those optional texts that the schema lets it have besides.
fn with_options(runner: &Runner, caller: &Caller) -> Value {
    let (tool, mut arguments) = (&runner.tools[caller.item], caller.arguments.clone());
    let (server, memory, provided) =
        (&Words::default(), &Memory::default(), runner.context.world.provided);
    let fullest = Search::new(tool).fullest(&Setting {
        workspace: WORKSPACE,
        server,
        memory,
        provided,
        seed: 0,
    });
    for (name, value) in fullest.arguments.as_object().into_iter().flatten() {
        let Some(text) = value.as_str().filter(|_| arguments.get(name).is_none()) else { continue };
        // A word that another argument has too could not be followed into the request.
        let is_shared = verdict_text::strings(&arguments).any(|other| other.contains(text));
        arguments[name] =
            format!("{text}{}", name.replace(|c: char| !c.is_ascii_alphabetic(), "")).into();
        if !(is_shared && text.chars().all(char::is_alphabetic) && tool.accepts(&arguments)) {
            arguments[name] = value.clone();
        }
    }
    arguments
}

fn send(
    runner: &Runner,
    session: &mut Session,
    caller: &Caller,
    arguments: &Value,
    upstream: Option<Upstream>,
) -> Result<Option<CallId>, Halt> {
    if runner.is_too_late_for(Work::Confirming)
        || (upstream.is_none() && *arguments == caller.arguments)
    {
        return Ok(None);
    }
    if !session.is_usable() {
        session.restart()?;
    }
    let call =
        Outgoing::to(&runner.tools[caller.item], arguments, Phase::Control, Some(caller.call));
    let id = session
        .call_within(Outgoing { upstream, ..call }, PATIENCE.min(runner.context.limits.call))?;
    runner
        .end(Aim::Upstream { item: caller.item }, vec![Step::Call { id, purpose: Purpose::Main }]);
    Ok(Some(id))
}
