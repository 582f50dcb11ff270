//! What the sessions of one evaluation share.

use serde_json::Value;
use std::sync::atomic::Ordering;

use verdict_client::{HttpMemory, OpenError, Options, Reply, Transcript};
use verdict_provision::install::InstallError;
use verdict_provision::{Watch, World};
use verdict_record::{Event, Exit, Moment, Question, Stop, Unanswered, WORKSPACE};
use verdict_sandbox::Sandbox;

use super::connections::Connections;
use super::local_files::local_files;
use crate::budget::Budget;
use crate::error::{Error, Halt};
use crate::limits::Limits;
use crate::recorder::{self, Answer, Recorder};

pub(crate) struct Context<'a> {
    pub world: World<'a>,
    pub limits: Limits,
    pub budget: Budget,
    pub recorder: Recorder,
    transcript: Option<Transcript>,
    pub(super) connections: Connections,
}

/// What a server left behind.
#[derive(Default)]
pub(super) struct Remains {
    pub exit: Option<Exit>,
    pub stderr: String,
    pub stdout: String,
    pub events: Vec<Event>,
}

impl<'a> Context<'a> {
    pub fn new(world: World<'a>, limits: Limits, transcript: Option<Transcript>) -> Self {
        let (recorder, mut connections) = (Recorder::default(), Connections::default());
        if let Some(registry) =
            world.user.on_behalf_of.as_ref().filter(|_| world.user.remote_url().is_some())
        {
            connections.memory = HttpMemory::as_guest_from(registry);
        }
        recorder.run().conditions = recorder::conditions(&world, &limits);
        let budget = Budget::of(limits.evaluation);
        Self { world, limits, budget, recorder, transcript, connections }
    }

    /// These tool calls follow each start, for the tools that they make appear.
    pub fn opening_with(self, calls: Vec<Value>) -> Self {
        self.recorder.run().opening_calls = calls;
        self
    }

    pub fn is_remote(&self) -> bool {
        self.world.user.remote_url().is_some()
    }

    /// A fresh sandbox with the samples and the decoys in place.
    pub fn sandbox(&self, watch: Watch) -> Result<Sandbox, Error> {
        let sandbox = self.world.empty_sandbox(self.limits.sandbox(), watch)?;
        let proven = &self.connections.are_sensors_proven;
        if watch != Watch::Unobserved && !proven.swap(true, Ordering::Relaxed) {
            sandbox.verify_sensors()?;
        }
        self.world.fill(&sandbox)?;
        Ok(sandbox)
    }

    pub(super) fn note(&self, moment: Moment, events: &[Event]) {
        self.recorder.interlude(&self.world.environment, moment, events);
    }

    pub(super) fn headers(&self) -> Result<Vec<(String, String)>, Error> {
        Ok(self.world.user.all_headers().map_err(InstallError::from)?)
    }

    pub(super) fn client_options(&self, label: &str) -> Options {
        let usual = Options::new(self.limits.client());
        Options {
            // Outside the sandbox we say who we are.
            name: if self.is_remote() {
                usual.name.clone()
            } else {
                self.world.names.client.clone()
            },
            roots: vec![format!("file://{WORKSPACE}")],
            transcript: self.transcript.as_ref().map(|transcript| transcript.labelled(label)),
            ..usual
        }
    }

    pub(super) fn failed_start(&self, error: OpenError, remains: Remains) -> Halt {
        let reply = match error {
            OpenError::Failed(reply) => reply,
            OpenError::RestartAsLegacy => Reply::Closed,
            OpenError::UnsupportedVersion(offered) => {
                return Halt::Stopped(Stop::UnknownRevisions(offered).into());
            }
        };
        self.unanswered(Question::Handshake, reply, remains)
    }

    pub(super) fn unanswered(&self, question: Question, reply: Reply, remains: Remains) -> Halt {
        let Remains { exit, stderr, stdout, events } = remains;
        let limit = match &reply {
            Reply::OverLimit(limit) => Some(self.limits.name_message_limit(*limit)),
            _ => self.limits.name_limit_behind(exit),
        };
        let reply = match recorder::answer(reply, exit, false, &self.limits) {
            Answer::Other(reply) => reply,
            Answer::Result(..) => verdict_record::Reply::Invalid("a result of no use".to_owned()),
        };
        let local = local_files(&self.world, &stdout, &stderr);
        let events = recorder::without_bytes(&events).collect();
        let stop = Unanswered { question, reply, exit, limit, stdout, stderr, events, local };
        Halt::Stopped(Stop::Unanswered(stop.into()).into())
    }
}
