//! One sandbox with the server running in it, or a remote server, and the calls made to it.

use super::listener::Address;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use verdict_judge::reply::is_telemetry;
use verdict_provision::apis::StandIn;

use serde_json::Value;
use verdict_client::{Client, Exchange, ListError, Reply, Request, TransportKind};
use verdict_judge::model::Callable;
use verdict_provision::Watch;
use verdict_record::{Activity, Call, Event, Exit, Moment, Question, Upstream};
use verdict_report::{CallId, Phase};
use verdict_sandbox::{Process, Sandbox};
use verdict_text::end_of;

use super::context::{Context, Remains};
use super::server::{EXIT_WAIT, Server};
use super::services::Services;
use crate::error::{Error, Halt};
use crate::recorder;

pub(crate) struct Session<'a> {
    context: &'a Context<'a>,
    server: Server,
    /// `None` for a remote server.
    sandbox: Option<Arc<Sandbox>>,
    pub services: Services,
    pub stand_in: Option<Arc<StandIn>>,
    watch: Watch,
    start_events: Vec<Event>,
}

/// A call that is about to be made.
pub(crate) struct Outgoing<'a> {
    pub phase: Phase,
    pub request: Request,
    /// What is called, and with which arguments. `None` for a request that is made by hand.
    pub item: Option<(&'a Callable, &'a Value)>,
    pub follows: Option<CallId>,
    /// How the stand-in is to answer meanwhile.
    pub upstream: Option<Upstream>,
}

impl<'a> Outgoing<'a> {
    pub fn to(
        tool: &'a Callable,
        arguments: &'a Value,
        phase: Phase,
        follows: Option<CallId>,
    ) -> Self {
        let (method, params) = tool.request(arguments);
        let request = Request {
            as_task: tool.runs_as_a_task(),
            with_progress: true,
            ..Request::new(method, params)
        };
        Self { phase, request, item: Some((tool, arguments)), follows, upstream: None }
    }

    pub fn by_hand(request: Request, phase: Phase) -> Self {
        Self { phase, request, item: None, follows: None, upstream: None }
    }
}

impl<'a> Session<'a> {
    pub fn start(context: &'a Context<'a>, watch: Watch) -> Result<Self, Halt> {
        Self::start_after(context, watch, || {})
    }

    /// Calls `ready` between making the sandbox and starting the server in it.
    pub fn start_after(
        context: &'a Context<'a>,
        watch: Watch,
        ready: impl FnOnce(),
    ) -> Result<Self, Halt> {
        let sandbox =
            if context.is_remote() { None } else { Some(Arc::new(context.sandbox(watch)?)) };
        ready();
        let services = Services::start(context)?;
        for (service, sandbox) in services.0.iter().zip(sandbox.iter().cycle()) {
            service.serve(sandbox).map_err(Error::from)?;
        }
        let stand_in = sandbox.as_deref().map(|it| context.world.stand_in(it, is_telemetry));
        // Where a real service can be reached, nothing is made up.
        let stand_in = stand_in.filter(|_| context.world.user.allow_hosts.is_empty());
        let is_silent = &context.connections.is_silent_at_start;
        stand_in.iter().filter(|_| !is_silent.load(Relaxed)).for_each(|it| it.open());
        let server = match Server::start(context, sandbox.as_ref(), watch) {
            // Our answer may have stopped it, so it gets a better one, or none.
            Err(Halt::Stopped(_)) if stand_in.as_ref().is_some_and(|it| it.has_answered()) => {
                is_silent.fetch_or(!context.world.provided.apis.fetch_wanted(&|_| {}), Relaxed);
                return Self::start(context, watch);
            }
            started => started.inspect_err(|_| services.note_any_loss(context))?,
        };
        stand_in.iter().for_each(|it| it.open());
        let start_events = drain(sandbox.as_deref())?;
        context.note(Moment::Start, &start_events);
        Ok(Self { context, server, sandbox, services, stand_in, watch, start_events })
    }

    pub fn context(&self) -> &'a Context<'a> {
        self.context
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_deref()
    }

    /// What it said of itself.
    pub fn handshake(&self) -> verdict_report::Server {
        let session = self.server.session.clone();
        verdict_report::Server {
            name: session.name,
            version: session.version,
            revision: session.revision,
            transport: self.server.client.transport().name().to_owned(),
            instructions: session.instructions,
            capabilities: session.capabilities,
        }
    }

    pub fn address(&self) -> Option<&Address> {
        self.server.address.as_ref()
    }

    pub fn process_number(&self) -> u32 {
        self.server.number
    }

    pub fn startup(&self) -> Duration {
        self.server.startup
    }

    pub fn client(&mut self) -> &mut Client {
        &mut self.server.client
    }

    /// False once it has ended or has left a call unanswered.
    pub fn is_usable(&mut self) -> bool {
        self.server.is_usable && !self.server.is_gone()
    }

    /// Gives a delayed crash or a late write the time to happen, and more on a busy machine.
    pub fn ends_within(&self, time: Duration) -> Option<Exit> {
        let process = self.server.process.as_ref()?;
        let began = Instant::now();
        process
            .wait(time)
            .or_else(|| process.wait(self.delay_within(began.elapsed()).min(10 * time)))
    }

    /// How much of the last `time` the machine held it up.
    fn delay_within(&self, time: Duration) -> Duration {
        // Asking costs time, and so short a while changes no judgement.
        const SHORTEST: Duration = Duration::from_millis(50);
        let sandbox = self.sandbox().filter(|_| time >= SHORTEST);
        sandbox.map_or(Duration::ZERO, |sandbox| sandbox.delay_within(time))
    }

    /// As `ends_within`, but returns as soon as the server is idle with no timer about to fire.
    pub fn ends_of_itself(&self, time: Duration) -> bool {
        const GLANCE: Duration = Duration::from_millis(10);
        /// A timer's whole length is all that shows, not how much of it is left.
        const LONGEST_TIMER: Duration = Duration::from_secs(2);
        let Some(process) = &self.server.process else { return false };
        let began = Instant::now();
        while began.elapsed() < time && process.may_act_within(LONGEST_TIMER) {
            if process.wait(GLANCE).is_some() {
                return true;
            }
        }
        process.wait(Duration::ZERO).is_some()
    }

    /// A new server process on the same files, or a new connection to a remote server.
    pub fn restart(&mut self) -> Result<(), Halt> {
        self.server.process.iter().for_each(Process::kill);
        self.context.connections.live().take();
        self.note_anomalies();
        self.server = Server::start(self.context, self.sandbox.as_ref(), self.watch)?;
        self.events()?;
        Ok(())
    }

    /// Notes what its present process has done wrong outside any reply.
    pub fn note_anomalies(&mut self) {
        self.context.recorder.log(&self.context.world.environment, None, &self.stderr());
        self.context.recorder.anomalies(self.server.client.take_anomalies());
    }

    pub fn failed_list(&self, error: ListError) -> Result<Halt, Error> {
        let reply = match error {
            ListError::Reply(reply) => reply,
            ListError::OverLimit(limit) => Reply::OverLimit(limit),
            ListError::Malformed(problem) => Reply::Invalid(problem),
        };
        let remains = Remains {
            events: [self.start_events.clone(), self.events()?].concat(),
            exit: self.ends_within(Duration::ZERO),
            stderr: self.stderr(),
            stdout: String::new(),
        };
        Ok(self.context.unanswered(Question::ToolList, reply, remains))
    }

    /// What the sandbox saw since it was last asked, which is put down to no call.
    pub fn events(&self) -> Result<Vec<Event>, Error> {
        let events = self.drain()?;
        self.context.note(Moment::Idle, &events);
        Ok(events)
    }

    /// Waits, and counts what happens meanwhile as this call's doing.
    pub fn linger(&self, call: CallId, time: Duration) -> Result<(), Error> {
        self.ends_within(time);
        self.context.recorder.extend_call(&self.context.world.environment, call, &self.drain()?);
        Ok(())
    }

    fn drain(&self) -> Result<Vec<Event>, Error> {
        drain(self.sandbox().filter(|_| self.watch != Watch::Unobserved))
    }

    fn stderr(&self) -> String {
        self.server.process.as_ref().map(Process::stderr).unwrap_or_default()
    }

    pub fn call(&mut self, call: Outgoing) -> Result<CallId, Error> {
        self.call_within(call, self.context.limits.call)
    }

    pub fn call_within(&mut self, call: Outgoing, timeout: Duration) -> Result<CallId, Error> {
        self.stand_in.iter().for_each(|it| it.begin(call.upstream));
        let exchange = self.server.client.send(&call.request, timeout);
        self.record(call, exchange, self.api_requests())
    }

    /// Sends them all before reading any reply.
    pub fn burst(&mut self, calls: Vec<Outgoing>, timeout: Duration) -> Result<Vec<CallId>, Error> {
        let requests: Vec<Request> = calls.iter().map(|call| call.request.clone()).collect();
        self.stand_in.iter().for_each(|it| it.begin(None));
        let exchanges = self.server.client.burst(&requests, timeout);
        // Which request belongs to which call cannot be told.
        let api_requests = self.api_requests();
        calls
            .into_iter()
            .zip(exchanges)
            .map(|(call, exchange)| self.record(call, exchange, api_requests.clone()))
            .collect()
    }

    fn api_requests(&self) -> Vec<verdict_record::Exchange> {
        self.stand_in.iter().flat_map(|it| it.end()).collect()
    }

    fn record(
        &mut self,
        outgoing: Outgoing,
        exchange: Exchange,
        exchanges: Vec<verdict_record::Exchange>,
    ) -> Result<CallId, Error> {
        let Outgoing { phase, request: Request { method, params, .. }, item, follows, upstream } =
            outgoing;
        let Exchange { reply, elapsed, asked } = exchange;
        let delay = self.delay_within(elapsed);
        let was_progressing = reply == Reply::TimedOut && self.server.client.was_progressing();
        let context = self.context;
        context.budget.add_delay(delay);
        self.services.note_any_loss(context);
        let is_lost = matches!(reply, Reply::Closed | Reply::TimedOut | Reply::OverLimit(_));
        // Silence is a fair answer to a malformed call; the next call shows whether the server lives.
        self.server.is_usable &=
            !is_lost || (phase == Phase::Malformed && reply == Reply::TimedOut);
        if !self.server.is_usable {
            context.connections.live().take();
        }
        let exit = if reply == Reply::Closed { self.ends_within(EXIT_WAIT) } else { None };
        let stderr = if is_lost { end_of(&self.stderr()) } else { String::new() };
        // Asking also proves that the sandbox lives, so that its death is never taken for the server's.
        let events = if is_lost { drain(self.sandbox())? } else { self.drain()? };
        context.recorder.run().was_asked_for_roots |= self.server.client.was_asked_for_roots()
            || asked.iter().any(|method| method == "roots/list");
        let call = Call {
            phase,
            process: self.server.number,
            item: item.map(|(tool, _)| tool.position),
            follows,
            variables: item
                .map(|(_, given)| given)
                .filter(|given| **given != params["arguments"])
                .cloned(),
            method,
            params,
            upstream,
            follows_our_answers: self.stand_in.as_ref().is_some_and(|it| it.has_answered()),
            reply: verdict_record::Reply::TimedOut,
            micros: elapsed.saturating_sub(delay).as_micros() as u64,
            delay_micros: delay.as_micros() as u64,
            was_progressing,
            asked_us: asked.iter().any(|method| method != "ping" && method != "roots/list"),
            stderr,
            returned: Vec::new(),
            activity: Activity { exchanges, ..Activity::default() },
        };
        let is_over_http = self.server.client.transport() != TransportKind::Stdio;
        let answer = recorder::answer(reply, exit, is_over_http, &context.limits);
        let tool = item.map(|(tool, _)| tool);
        Ok(context.recorder.call(&context.world.environment, (call, tool), answer, &events))
    }
}

fn drain(sandbox: Option<&Sandbox>) -> Result<Vec<Event>, Error> {
    Ok(sandbox.map(Sandbox::drain_events).transpose()?.unwrap_or_default())
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.note_anomalies();
    }
}
