//! Carries requests through rounds of input and through tasks to their final replies.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use crate::inbox::{Arrival, note_method};
use crate::message::take;
use crate::{Client, Exchange, Limit, Reply, Request, anomaly, answers};

/// Bounds on the pause between polls of a task, whatever the server suggests: a long one would
/// count against its latency.
const POLL_MS: (u64, u64) = (10, 250);
/// How often one request may be asked for more input.
const INPUT_ROUNDS: usize = 16;
const MOST_INPUTS: usize = 64;
const LONGEST_TASK_ID: usize = 64 << 10;

impl Client {
    /// Sends a request and follows it to its final reply. On a timeout, cancels it.
    pub fn send(&mut self, request: &Request, timeout: Duration) -> Exchange {
        let deadline = self.begin(timeout);
        self.exchange(request, deadline)
    }

    /// Sends all the requests before waiting for any. The exchanges are in the same order.
    pub fn burst(&mut self, requests: &[Request], timeout: Duration) -> Vec<Exchange> {
        let deadline = self.begin(timeout);
        let (client, mut calls) = (&*self, Vec::new());
        client.transport.together(&mut || {
            calls.extend(requests.iter().map(|request| Call::start(client, request)));
        });
        self.drive(&mut calls, deadline)
    }

    pub(crate) fn exchange(&self, request: &Request, deadline: Instant) -> Exchange {
        self.drive(&mut [Call::start(self, request)], deadline).remove(0)
    }

    fn drive(&self, calls: &mut [Call], deadline: Instant) -> Vec<Exchange> {
        let silence = loop {
            let ids: Vec<_> = calls.iter().filter_map(Call::awaited).collect();
            let next_poll = calls.iter().filter_map(Call::poll_time).min();
            if ids.is_empty() && next_poll.is_none() {
                break Reply::TimedOut;
            }
            let end = self.inbox.extended(deadline);
            match self.inbox.wait(&ids, next_poll.map_or(end, |at| at.min(end))) {
                Ok(arrival) => {
                    if let Some(call) =
                        calls.iter_mut().find(|call| call.awaited() == Some(arrival.id))
                    {
                        call.advance(arrival);
                    }
                }
                Err(Reply::TimedOut) if Instant::now() < self.inbox.extended(deadline) => {}
                Err(silence) => break silence,
            }
            let now = Instant::now();
            let due = |call: &&mut Call| call.poll_time().is_some_and(|at| at <= now && now < end);
            calls.iter_mut().filter(due).for_each(Call::poll);
        };
        calls.iter_mut().map(|call| call.finish(&silence)).collect()
    }
}

struct Call<'a> {
    client: &'a Client,
    request: &'a Request,
    started: Instant,
    status: Status,
    task: Option<String>,
    rounds: usize,
    /// A task repeats an input request until it has seen our answer.
    answered: HashSet<String>,
    asked: Vec<String>,
}

enum Status {
    Awaiting(u64, Step),
    PollAt(Instant),
    Done(Reply, Instant),
}

/// Which request of a call is in flight.
#[derive(Clone, Copy)]
enum Step {
    Request,
    TaskStatus,
    TaskUpdate,
    LegacyTaskResult,
}

impl<'a> Call<'a> {
    fn start(client: &'a Client, request: &'a Request) -> Self {
        let mut params = request.params.clone();
        if request.as_task && !client.is_modern() {
            set(&mut params, "task", json!({}));
        }
        let started = Instant::now();
        let status = post(client, request, params);
        let (answered, asked) = Default::default();
        Self { client, request, started, status, task: None, rounds: 0, answered, asked }
    }

    fn awaited(&self) -> Option<u64> {
        if let Status::Awaiting(id, _) = self.status { Some(id) } else { None }
    }

    fn poll_time(&self) -> Option<Instant> {
        if let Status::PollAt(at) = self.status { Some(at) } else { None }
    }

    fn poll(&mut self) {
        self.status = self.ask_task("tasks/get", Step::TaskStatus);
    }

    fn ask_task(&self, method: &str, step: Step) -> Status {
        Status::Awaiting(self.client.post(method, json!({"taskId": self.task})), step)
    }

    fn advance(&mut self, arrival: Arrival) {
        let Status::Awaiting(_, step) = self.status else { return };
        self.started += self.client.inbox.state().delays.remove(&arrival.id).unwrap_or_default();
        let next = match arrival.reply {
            Reply::Result(result) => self.follow(step, result),
            other => Err(other),
        };
        self.status = match next {
            Ok(status) => {
                let mut state = self.client.inbox.state();
                state.held = state.held.saturating_sub(arrival.memory);
                status
            }
            Err(reply) => Status::Done(reply, arrival.at),
        };
    }

    /// The next status, or the final reply.
    fn follow(&mut self, step: Step, result: Value) -> Result<Status, Reply> {
        let modern = self.client.is_modern();
        match step {
            Step::Request if modern && result["resultType"] == "input_required" => {
                self.repeat(result)
            }
            Step::Request if modern && result["resultType"] == "task" => {
                self.adopt_task(&result)?;
                Ok(self.ask_task("tasks/get", Step::TaskStatus))
            }
            Step::Request if !modern && self.request.as_task && result["task"].is_object() => {
                self.adopt_task(&result["task"])?;
                // It blocks until the task ends, and lets the server ask for input meanwhile.
                Ok(self.ask_task("tasks/result", Step::LegacyTaskResult))
            }
            Step::Request | Step::LegacyTaskResult => Err(Reply::Result(result)),
            Step::TaskStatus => self.follow_task(result),
            Step::TaskUpdate => Ok(self.ask_task("tasks/get", Step::TaskStatus)),
        }
    }

    fn adopt_task(&mut self, task: &Value) -> Result<(), Reply> {
        let id = task["taskId"].as_str().filter(|id| id.len() <= LONGEST_TASK_ID);
        self.task =
            Some(id.ok_or_else(|| Reply::invalid("the task has no usable taskId"))?.to_owned());
        Ok(())
    }

    fn repeat(&mut self, mut result: Value) -> Result<Status, Reply> {
        let state = take(&mut result, "requestState").filter(|state| !state.is_null());
        let responses = self.respond(result["inputRequests"].as_object().into_iter().flatten())?;
        if responses.is_empty() && state.is_none() {
            return Err(Reply::invalid(
                "it requires input, but has no inputRequests or requestState",
            ));
        }
        let mut params = self.request.params.clone();
        if !responses.is_empty() {
            set(&mut params, "inputResponses", responses.into());
        }
        if let Some(state) = state {
            set(&mut params, "requestState", state);
        }
        Ok(post(self.client, self.request, params))
    }

    fn follow_task(&mut self, mut task: Value) -> Result<Status, Reply> {
        let pause = task["pollIntervalMs"].as_u64().unwrap_or(50).clamp(POLL_MS.0, POLL_MS.1);
        let later = Status::PollAt(Instant::now() + Duration::from_millis(pause));
        match task["status"].as_str() {
            Some("working") => Ok(later),
            Some("input_required") => {
                let requests = task["inputRequests"].as_object().into_iter().flatten();
                let new: Vec<_> = requests
                    .filter(|(key, _)| self.answered.insert(anomaly::sample(key)))
                    .collect();
                if new.is_empty() {
                    return Ok(later);
                }
                let responses = self.respond(new.into_iter())?;
                let params = json!({"taskId": self.task, "inputResponses": responses});
                Ok(Status::Awaiting(self.client.post("tasks/update", params), Step::TaskUpdate))
            }
            Some("completed") => Err(Reply::from_result(task["result"].take())),
            Some("failed") => Err(Reply::from_error(task["error"].take())),
            Some("cancelled") => Err(Reply::invalid("the server cancelled its own task")),
            _ => Err(Reply::invalid("the task has no known status")),
        }
    }

    /// Answers one round of input requests.
    fn respond<'v>(
        &mut self,
        requests: impl Iterator<Item = (&'v String, &'v Value)>,
    ) -> Result<Map<String, Value>, Reply> {
        self.rounds += 1;
        if self.rounds > INPUT_ROUNDS {
            return Err(Reply::OverLimit(Limit::InputRounds));
        }
        let mut responses = Map::new();
        for (key, request) in requests {
            if responses.len() == MOST_INPUTS {
                return Err(Reply::OverLimit(Limit::InputRounds));
            }
            let method = request["method"].as_str().unwrap_or_default();
            note_method(&mut self.asked, method);
            let answer = answers::answer(method, &request["params"], &self.client.inbox.roots);
            let unoffered =
                || format!("it asks for {:?}, which was not offered", anomaly::sample(method));
            responses.insert(key.clone(), answer.ok_or_else(|| Reply::Invalid(unoffered()))?);
        }
        Ok(responses)
    }

    /// Ends the call; `silence` is the reply if it has none of its own.
    fn finish(&mut self, silence: &Reply) -> Exchange {
        let Self { client, .. } = *self;
        let now = Instant::now();
        let (reply, at) = match std::mem::replace(&mut self.status, Status::PollAt(now)) {
            Status::Done(reply, at) => (reply, at),
            unfinished => {
                if let Status::Awaiting(id, _) = unfinished {
                    client.inbox.abandon(id);
                    if self.task.is_none() && *silence == Reply::TimedOut {
                        client.transport.cancel(id);
                    }
                }
                if self.task.is_some() && *silence == Reply::TimedOut {
                    client.inbox.abandon(client.post("tasks/cancel", json!({"taskId": self.task})));
                }
                (silence.clone(), now)
            }
        };
        let mut asked = std::mem::take(&mut self.asked);
        client.inbox.state().asked.iter().for_each(|method| note_method(&mut asked, method));
        Exchange { reply, elapsed: at.saturating_duration_since(self.started), asked }
    }
}

/// Sends one round of a request, with these parameters.
fn post(client: &Client, request: &Request, mut params: Value) -> Status {
    let id = client.inbox.expect();
    if request.with_progress && params.get("_meta").is_none() {
        set(&mut params, "_meta", json!({"progressToken": id}));
    }
    Status::Awaiting(client.post_as(id, &request.method, params), Step::Request)
}

/// Adds a member to parameters, unless they are malformed on purpose.
fn set(params: &mut Value, key: &str, value: Value) {
    if params.is_object() || params.is_null() {
        params[key] = value;
    }
}
