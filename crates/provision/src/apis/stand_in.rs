//! Answers one sandbox's requests to web APIs, and notes each.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use verdict_record::{ANSWER_MARK, Answered, ELSEWHERE, Exchange, Route, Upstream};
use verdict_sandbox::Response;
use verdict_text::{Words, pattern, start_of};

use super::answers;
use super::contract::{self, MARKER, Operation};
use super::library::Library;
use super::request::Request;

/// For one call. A tool that pages for ever is then hung up on.
const MOST_REQUESTS: usize = 60;
const MOST_TEXT: usize = 4000;

pub struct StandIn {
    library: Arc<Library>,
    /// The made-up keys that the server holds.
    keys: Vec<String>,
    /// Says which hosts a server only reports to.
    is_telemetry: fn(&str) -> bool,
    state: Mutex<State>,
}

struct State {
    is_open: bool,
    upstream: Option<Upstream>,
    began: Instant,
    exchanges: Vec<Exchange>,
    has_answered: bool,
}

impl StandIn {
    /// It answers nothing until it is opened.
    pub(crate) fn new(
        library: Arc<Library>,
        keys: Vec<String>,
        is_telemetry: fn(&str) -> bool,
    ) -> Self {
        let state = State {
            is_open: false,
            upstream: None,
            began: Instant::now(),
            exchanges: Vec::new(),
            has_answered: false,
        };
        Self { library, keys, is_telemetry, state: state.into() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open(&self) {
        self.state().is_open = true;
    }

    /// Forgets what came before a call, and says how to answer during it.
    pub fn begin(&self, upstream: Option<Upstream>) {
        let state = &mut *self.state();
        (state.upstream, state.began, state.exchanges) = (upstream, Instant::now(), Vec::new());
    }

    /// The requests since the call began.
    pub fn end(&self) -> Vec<Exchange> {
        let state = &mut *self.state();
        state.upstream = None;
        std::mem::take(&mut state.exchanges)
    }

    pub fn has_answered(&self) -> bool {
        self.state().has_answered
    }

    /// The path of a described route with this method, of which `is_it` accepts the last word.
    pub fn route_with(
        &self,
        host: &str,
        method: &str,
        is_it: impl Fn(&Words) -> bool,
    ) -> Option<String> {
        let contract = self.library.contract(host)?;
        let is_fit = |it: &&Operation| {
            let last = it.path.rsplit('/').find(|part| !part.contains('{'));
            it.method == method
                && it.target.is_none()
                && it.required.is_empty()
                && last.is_some_and(|last| is_it(&Words::of(last)))
        };
        let path = &contract.operations.iter().find(is_fit)?.path;
        Some(pattern!(r"\{[^}]*\}").replace_all(path, "sample").into_owned())
    }

    pub(crate) fn answer(&self, host: &str, bytes: &[u8]) -> Response {
        static ANSWERS: AtomicU64 = AtomicU64::new(1);
        let state = &mut *self.state();
        let request = Request::parse(bytes)
            .filter(|_| state.is_open && state.exchanges.len() < MOST_REQUESTS);
        let Some(request) = request else { return Response::HangUp };
        let credential = request.place_of_credential(&self.keys);
        let is_sign_in = request.has("grant_type");
        let is_for_an_api = credential.is_some()
            || is_sign_in
            || host == ELSEWHERE
            || (looks_like_an_api(host, &request) && !(self.is_telemetry)(host));
        if !is_for_an_api {
            return Response::HangUp;
        }
        let contract =
            (!is_sign_in && host != ELSEWHERE).then(|| self.library.contract(host)).flatten();
        let target = request.header("x-amz-target");
        let operation = contract
            .as_ref()
            .and_then(|it| contract::find(&it.operations, &request.method, &request.path, target));
        let mut exchange = Exchange {
            host: host.to_owned(),
            credential,
            at_ms: state.began.elapsed().as_millis() as u64,
            description: contract.as_ref().map(|it| it.description.clone()),
            marker: format!("{ANSWER_MARK}{:07}", ANSWERS.fetch_add(1, Relaxed)),
            ..checked(&request, operation)
        };
        let is_unaltered = state.upstream == Some(Upstream::Unaltered);
        let body = operation.and_then(|it| it.body.clone()).unwrap_or_else(answers::generic_body);
        let body = body.replace(MARKER, if is_unaltered { "" } else { &exchange.marker });
        let usual = answers::json(
            operation.map_or(200, |it| it.status),
            if request.method == "HEAD" { "" } else { &body },
        );
        let has_failed = state.exchanges.iter().any(|it| it.answered == Answered::Failure);
        let failure = state.upstream.filter(|upstream| match upstream {
            Upstream::Unaltered => false,
            Upstream::Throttled | Upstream::Redirected => !has_failed,
            _ => true,
        });
        let response;
        (exchange.answered, response) = match failure {
            _ if is_sign_in => (Answered::SignIn, Response::Send(answers::token())),
            Some(upstream) => {
                (Answered::Failure, answers::failure(upstream, &exchange.marker, usual))
            }
            None if operation.is_some_and(|it| it.is_example) => {
                (Answered::Example, Response::Send(usual))
            }
            None => (Answered::MadeUp, Response::Send(usual)),
        };
        state.exchanges.push(exchange);
        state.has_answered = true;
        response
    }
}

/// A download or a page must not get JSON, which a server could keep and trip over later.
fn looks_like_an_api(host: &str, request: &Request) -> bool {
    let place = format!("{host}{}", request.path).to_lowercase();
    let is_a_file = pattern!(r"\.[a-z][a-z0-9]{1,5}$").is_match(&request.path);
    let sends_json = request.body.starts_with('{') && request.method != "GET";
    (pattern!(r"apis?(?-u:\b)|graphql|/rest/|/v[0-9]+(?:/|$)|\.invalid/").is_match(&place)
        && !is_a_file)
        || sends_json
}

/// What the request holds, by the operation that it is for.
fn checked(request: &Request, operation: Option<&Operation>) -> Exchange {
    let known = operation.and_then(|it| it.known.as_ref());
    let is_known = |key: &str| {
        let key = key.split('[').next().unwrap_or_default();
        key.is_empty() || known.is_none_or(|known| known.iter().any(|it| it == key))
    };
    let under = |wanted: bool| {
        let values = request.parameters.iter().filter(|(key, _)| is_known(key) == wanted);
        values.map(|(_, value)| start_of(value, MOST_TEXT / 4)).collect::<Vec<_>>().join("\n")
    };
    let route = |it: &Operation| Route {
        name: it.name.clone(),
        template: if it.target.is_some() { format!("/ {}", it.name) } else { it.path.clone() },
        missing: it
            .required
            .iter()
            .filter(|key| !request.has(key) && !request.has(""))
            .cloned()
            .collect(),
    };
    Exchange {
        method: start_of(&request.method, 20).to_owned(),
        path: start_of(&request.path, 400).to_owned(),
        carried: start_of(&format!("{}\n{}", request.plain_path(), under(true)), MOST_TEXT)
            .to_owned(),
        stray: start_of(&under(false), MOST_TEXT).to_owned(),
        is_idempotent: request.headers.iter().chain(&request.parameters).any(|(name, _)| {
            pattern!(r"(?i-u)idempoten|client_?token|request[-_]?id").is_match(name)
        }),
        route: operation.map(route),
        ..Exchange::default()
    }
}
