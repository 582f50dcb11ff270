//! Evaluates an audit's servers several at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};
use std::thread;

use verdict_provision::settings::values::DATA_FOLDER;
use verdict_provision::target::Target;
use verdict_report::Report;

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
                        server.state = server.evaluated(options);
                    }
                });
            }
        });
        for (at, server) in alone.into_iter().enumerate() {
            announce(server, format!("[{}/{total}] Checking", together.len() + at + 1));
            server.state = server.evaluated(options);
        }
        self.servers.sort_by_cached_key(rank);
    }
}

impl Server {
    fn is_remote(&self) -> bool {
        self.job.as_ref().is_some_and(|job| matches!(job.invocation.target, Target::Remote { .. }))
    }

    fn evaluated(&self, options: &Options) -> State {
        let Some(job) = &self.job else { return State::Waiting };
        match self.report_for(job, options) {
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

impl Server {
    /// The one place where an audit gets a report.
    fn report_for(&self, job: &Job, options: &Options) -> Result<Report, Error> {
        let request = request_for(job, options);
        let first = checked(&request)?;
        let Some(live) = self.live_request(request, &first) else { return Ok(first) };
        Ok(Report::combine(vec![first, checked(&live)?], &[]))
    }
}

fn request_for(job: &Job, options: &Options) -> Request {
    let mut request = Request {
        env: job.env.clone(),
        headers: job.headers.clone(),
        has_stand_ins: job.has_stand_ins,
        seed: options.seed,
        limits: options.limits,
        ..Request::new(job.invocation.clone())
    };
    if job.settings().any(|setting| setting.contains(DATA_FOLDER)) {
        request.files.insert("data/".to_owned(), String::new());
    }
    request
}

/// A fault of ours with one server must not lose the others' results.
fn checked(request: &Request) -> Result<Report, Error> {
    catch_unwind(AssertUnwindSafe(|| check(request, &|_| {}))).unwrap_or_else(|_| {
        Err(Error::Machine { message: "mcp-verdict itself failed on it".to_owned(), hint: None })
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
