//! The unwatched server, and how far the script has been played on it.

use verdict_provision::Watch;
use verdict_report::{CallId, Phase};

use crate::error::{Error, Halt};
use crate::scenario::{Replayer, Runner, ScriptCall};
use crate::session::Session;

pub(super) struct Measurer<'a, 'r, 's> {
    pub runner: &'s Runner<'r>,
    pub session: &'s mut Session<'a>,
    pub script: &'s [ScriptCall],
    pub played: usize,
    pub replayer: Replayer,
}

impl Measurer<'_, '_, '_> {
    /// After a crash or a hang, a fresh sandbox with the state built so far.
    pub fn revive(&mut self) -> Result<(), Halt> {
        if self.session.is_usable() { Ok(()) } else { self.renew() }
    }

    pub fn renew(&mut self) -> Result<(), Halt> {
        *self.session = Session::start(self.session.context(), Watch::Unobserved)?;
        self.replayer = Replayer::default();
        let builds_state = |step: &&ScriptCall| self.runner.tools[step.tool].role.changes_state();
        let needed: Vec<_> =
            self.script[..self.played].iter().filter(builds_state).cloned().collect();
        self.replayer.play_all(self.runner, self.session, &needed)?;
        if self.session.is_usable() { Ok(()) } else { self.session.restart() }
    }

    pub fn call(&mut self, phase: Phase, step: &ScriptCall) -> Result<CallId, Error> {
        let arguments = self.replayer.arguments(step);
        self.runner.call(self.session, phase, (step.tool, &arguments), Some(step.call))
    }
}
