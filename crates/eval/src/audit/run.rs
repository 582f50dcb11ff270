//! Evaluates an audit's servers several at a time, without charging any of them for the load.

use std::sync::{Mutex, PoisonError};
use std::thread;

use verdict_method::rules::latency_points;
use verdict_provision::settings::values::DATA_FOLDER;
use verdict_provision::target::Target;
use verdict_report::{Call, Cause, Evaluation, Phase, Reply, Report};
use verdict_text::pattern;

use super::plan::Job;
use super::{Audit, Server, State};
use crate::check::check;
use crate::error::Error;
use crate::limits::Limits;
use crate::progress::Progress;
use crate::request::Request;

#[derive(Debug, Clone)]
pub struct Options {
    /// How many servers to evaluate at once.
    pub jobs: usize,
    /// Call remote servers, with the headers that their entries give.
    pub contacts_remote: bool,
    pub seed: Option<u64>,
    pub limits: Limits,
}

impl Audit {
    /// Evaluates every server that is waiting, and puts the worst first.
    pub fn evaluate(&mut self, options: &Options, progress: &(dyn Fn(Progress) + Sync)) {
        let waiting = self.servers.iter_mut().filter(|s| matches!(s.state, State::Waiting));
        let (mut alone, mut together): (Vec<_>, Vec<_>) = waiting.partition(|s| s.is_remote());
        if !options.contacts_remote {
            let reason = "it is remote, and is contacted only with --remote";
            alone.drain(..).for_each(|server| server.state = State::NotRun(reason.to_owned()));
        }
        if options.jobs == 1 || together.len() == 1 {
            alone.append(&mut together);
        }
        let total = alone.len() + together.len();
        let announce = |server: &Server, what: String| {
            progress(Progress::Step(format!("{what} {}", server.entries[0].name)));
        };
        let threads = options.jobs.min(together.len());
        let queue = Mutex::new(together.iter_mut().enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some((at, server)) = next() {
                        announce(server, format!("[{}/{total}] Checking", at + 1));
                        server.state = server.evaluated(options, options.seed);
                    }
                });
            }
        });
        for (at, server) in alone.into_iter().enumerate() {
            announce(server, format!("[{}/{total}] Checking", together.len() + at + 1));
            server.state = server.evaluated(options, options.seed);
        }
        for server in together {
            let Some(first) = server.report().filter(|report| may_show_load(report)) else {
                continue;
            };
            announce(server, "It was slow beside the others, so checking alone:".to_owned());
            let (seed, was_capped) =
                (first.evaluations.first().map(|e| e.seed), first.has_high_flag());
            match server.evaluated(options, seed) {
                // Load explains no high flag, so none is dropped.
                State::Evaluated(second) if was_capped && !second.has_high_flag() => {}
                second => server.state = second,
            }
        }
        self.servers.sort_by_cached_key(rank);
    }
}

impl Server {
    fn is_remote(&self) -> bool {
        self.job.as_ref().is_some_and(|job| matches!(job.invocation.target, Target::Remote { .. }))
    }

    fn evaluated(&self, options: &Options, seed: Option<u64>) -> State {
        let Some(job) = &self.job else { return State::Waiting };
        match report_for(job, options, seed) {
            Ok(report) => {
                let mut report = self.hidden.report(report);
                if report.subject.purl.is_none() {
                    report.subject.target = self.target.clone().unwrap_or_default();
                }
                if self.is_remote() {
                    report.subject.name.clone_from(&report.subject.target);
                }
                State::Evaluated(Box::new(report))
            }
            Err(Error::Input { message, .. }) => State::NotRun(self.hidden.text(&message, false)),
            Err(Error::Machine { message, hint }) => {
                let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
                State::Failed(self.hidden.text(&(message + &hint), false))
            }
        }
    }
}

/// The one place where an audit gets a report.
fn report_for(job: &Job, options: &Options, seed: Option<u64>) -> Result<Report, Error> {
    let mut request = Request {
        env: job.env.clone(),
        headers: job.headers.clone(),
        has_stand_ins: job.has_stand_ins,
        seed,
        limits: options.limits,
        ..Request::new(job.invocation.clone())
    };
    let command = match &job.invocation.target {
        Target::Local { command, .. } => command.as_slice(),
        _ => &[],
    };
    let mut settings = command.iter().chain(&job.invocation.args).chain(job.env.values());
    if settings.any(|setting| setting.contains(DATA_FOLDER)) {
        request.files.insert("data/".to_owned(), String::new());
    }
    check(&request, &|_| {})
}

/// Whether time cost it anything: a slow call, a timeout of ours or of its own, or a spent budget.
fn may_show_load(report: &Report) -> bool {
    let speaks_of_time =
        |text: &str| pattern!(r"(?i-u)time[d -]*out|did not answer|time limit").is_match(text);
    report.evaluations.iter().any(|evaluation: &Evaluation| {
        let timed_out = |call: &Call| {
            // Silence is a fair answer to a malformed call.
            call.reply == Reply::TimedOut && call.phase != Phase::Malformed
        };
        evaluation.latency_ms.is_some_and(|ms| latency_points(ms) < 100.0)
            || evaluation.calls.iter().any(timed_out)
            || evaluation.obstacle.iter().any(|obstacle| speaks_of_time(&obstacle.message))
            || evaluation.attempts.failures.iter().any(|failed| speaks_of_time(&failed.detail))
            || evaluation.graded_items().any(|item| match item.cause {
                Some(Cause::Hung | Cause::OutOfTime) => true,
                Some(_) => speaks_of_time(&item.detail),
                None => false,
            })
    })
}

/// High flags, then grades from the lowest, then what has no grade, then what did not run.
fn rank(server: &Server) -> (u8, u32) {
    let Some(report) = server.report() else {
        return (if matches!(server.state, State::Disabled) { 4 } else { 3 }, 0);
    };
    let tenths = report.score.as_ref().map(|score| (score.composite * 10.0).round() as u32);
    let group = if report.has_high_flag() { 0 } else { 1 + u8::from(tenths.is_none()) };
    (group, tenths.unwrap_or(u32::MAX))
}
