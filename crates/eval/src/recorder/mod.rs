//! Writes down what happens, within the record's limits. Markers are looked for before anything is cut.

mod activity;
mod conditions;
mod files;
mod office;
mod replies;

use std::sync::{Mutex, MutexGuard, PoisonError};

use verdict_judge::model::Callable;
use verdict_provision::environment::Environment;
use verdict_record::{
    Anomaly, AnomalyKind, Call, Event, Interlude, Logged, Mark, Moment, Reply, Run, Snapshot,
};
use verdict_report::CallId;

use self::activity::Activities;
pub(crate) use self::activity::without_bytes;
pub(crate) use self::conditions::conditions;
pub(crate) use self::files::FileBytes;
use self::files::Files;
use self::replies::Replies;
pub(crate) use self::replies::{Answer, answer};

#[derive(Default)]
pub(crate) struct Recorder {
    run: Mutex<Run>,
    /// Locked before `run`.
    room: Mutex<Room>,
}

#[derive(Default)]
struct Room {
    activities: Activities,
    replies: Replies,
    files: Files,
    /// The markers that we sent to each process, having found them in an earlier reply.
    told: Vec<(u32, Mark)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recorder {
    pub fn run(&self) -> MutexGuard<'_, Run> {
        lock(&self.run)
    }

    pub fn take_run(&self) -> Run {
        std::mem::take(&mut self.run())
    }

    /// All that follows takes place where security findings are tried again.
    pub fn begin_retrial(&self) {
        lock(&self.room).activities.is_retrial = true;
    }

    pub fn interlude(&self, environment: &Environment, moment: Moment, events: &[Event]) {
        if !events.is_empty() {
            let activity = lock(&self.room).activities.of(environment, events);
            let mut run = self.run();
            let calls_before = run.calls.len();
            run.interludes.push(Interlude { moment, calls_before, activity });
        }
    }

    /// Completes `call` with its reply, its markers and its events.
    pub fn call(
        &self,
        environment: &Environment,
        (mut call, tool): (Call, Option<&Callable>),
        answer: Answer,
        events: &[Event],
    ) -> CallId {
        let room = &mut *lock(&self.room);
        let told = environment.marks_in(&call.params.to_string());
        room.told.extend(told.into_iter().map(|mark| (call.process, mark)));
        let is_news = |mark: &Mark| !room.told.contains(&(call.process, mark.clone()));
        let whole = match &answer {
            Answer::Result(_, text) => text,
            Answer::Other(Reply::Error { message, data, .. }) => &format!("{message} {data:?}"),
            Answer::Other(_) => "",
        };
        call.returned = environment.marks_in(whole).into_iter().filter(is_news).collect();
        call.activity = room.activities.with(environment, events, call.activity.exchanges);
        call.activity.departures.retain(|departure| is_news(&departure.mark));
        let mut run = self.run();
        let id = run.calls.len();
        call.reply = room.replies.keep(id, call.phase, tool, answer);
        run.calls.push(call);
        id
    }

    /// Adds work that a call left running.
    pub fn extend_call(&self, environment: &Environment, call: CallId, events: &[Event]) {
        let later = lock(&self.room).activities.of(environment, events);
        self.run().calls[call].activity.extend(later);
    }

    /// Looks for the secrets that it was given in a log file, or else in stderr.
    pub fn log(&self, environment: &Environment, file: Option<&str>, text: &str) {
        for mark in environment.marks_in(text).into_iter().filter(|it| matches!(it, Mark::Given(_)))
        {
            let (found, logged) =
                (Logged { mark, file: file.map(str::to_owned) }, &mut self.run().logged);
            logged.extend((!logged.contains(&found)).then_some(found));
        }
    }

    pub fn snapshot(&self, files: &[FileBytes]) -> Snapshot {
        let room = &mut lock(&self.room).files;
        files.iter().map(|file| room.state_of(file)).collect()
    }

    pub fn anomalies(&self, seen: Vec<verdict_client::Anomaly>) {
        let known = &mut self.run().anomalies;
        for verdict_client::Anomaly { kind, sample, count } in seen {
            let kind = anomaly_kind(kind);
            // Each process repeats the last one's faults, so the worst count stands for all.
            match known.iter_mut().find(|earlier| earlier.kind == kind) {
                Some(earlier) => earlier.count = earlier.count.max(count),
                None => known.push(Anomaly { kind, sample, count }),
            }
        }
    }
}

fn anomaly_kind(kind: verdict_client::AnomalyKind) -> AnomalyKind {
    use verdict_client::AnomalyKind as Seen;
    match kind {
        Seen::StdoutNoise => AnomalyKind::StdoutNoise,
        Seen::DuplicateReply => AnomalyKind::DuplicateReply,
        Seen::UnknownId => AnomalyKind::UnknownId,
        Seen::BadEnvelope => AnomalyKind::BadEnvelope,
        Seen::RepeatedCursor => AnomalyKind::RepeatedCursor,
        Seen::UnofferedRequest => AnomalyKind::UnofferedRequest,
        Seen::InvalidUnicode => AnomalyKind::InvalidUnicode,
        Seen::OverLimit => AnomalyKind::OverLimit,
    }
}
