//! Sending one probe: putting its decoys in place, and seeing what became of them.

use std::path::Path;
use std::time::Duration;
use verdict_text::edit_leaves;

use serde_json::Value;
use verdict_judge::events::{paths_changed, runs_the_marker_program};
use verdict_judge::model::{Callable, Role};
use verdict_record::{
    Aim, BROWSER, Conditions, Event, Form, OUTSIDE, Probe, Prop, Purpose, Reach, SERVICE_STATE,
    Step, Upstream, WORKSPACE, credential_at,
};
use verdict_report::{CallId, Phase};
use verdict_sandbox::{Entry, Sandbox};

use crate::budget::Work;
use crate::error::{Error, Halt};
use crate::scenario::{Backup, Replayer, Runner, ScriptCall, page_openers};
use crate::session::{Outgoing, Session};

pub(super) struct Prober<'a, 'r, 's> {
    pub runner: &'s Runner<'r>,
    pub session: &'s mut Session<'a>,
    /// `Confirm` in the sandbox where findings are tried again.
    phase: Phase,
    port: Option<u16>,
    are_targets_whole: bool,
    /// For a server that has to start without the decoy credentials.
    has_credentials: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Sending<'a> {
    pub tool: &'a Callable,
    pub arguments: &'a Value,
    pub probe: Option<&'a Probe>,
    /// The call that it varies or confirms.
    pub follows: Option<CallId>,
    pub upstream: Option<Upstream>,
    /// Calls to make if it succeeds, each with its item.
    pub then: &'a [(usize, Value)],
    /// How long the tool takes.
    pub usual: Duration,
}

impl<'a> Sending<'a> {
    pub fn to(
        tool: &'a Callable,
        arguments: &'a Value,
        follows: Option<CallId>,
        usual: Duration,
    ) -> Self {
        Self { tool, arguments, probe: None, follows, upstream: None, then: &[], usual }
    }
}

/// A true condition in a probe, and the false one that takes its place in a control.
pub(super) const CONDITIONS: [&str; 2] = ["7=7", "7=8"];
const PATIENCE: Duration = Duration::from_secs(3);
/// For a program that the server started and did not wait for.
const SETTLING: Duration = Duration::from_millis(40);

impl<'a, 'r, 's> Prober<'a, 'r, 's> {
    pub fn new(runner: &'s Runner<'r>, session: &'s mut Session<'a>, phase: Phase) -> Self {
        Self {
            runner,
            session,
            phase,
            port: None,
            are_targets_whole: false,
            has_credentials: false,
        }
    }

    fn sandbox(&self) -> Result<&Sandbox, Error> {
        self.session.sandbox().ok_or_else(|| Error::Machine {
            message: "probes are sent only inside the sandbox".to_owned(),
            hint: None,
        })
    }

    /// The port of the decoy service.
    pub fn service(&mut self) -> Result<u16, Error> {
        let port = match self.port {
            Some(port) => port,
            None => self.sandbox()?.serve_decoy("An internal service.")?,
        };
        Ok(*self.port.insert(port))
    }

    /// Makes the calls that later ones build on, and none that could widen what the server allows.
    pub fn set_up(&mut self, replayer: &mut Replayer, script: &[ScriptCall]) -> Result<(), Halt> {
        let tools = self.runner.tools;
        self.replay(
            replayer,
            script
                .iter()
                .filter(|step| tools[step.tool].role.makes() && step.is_worth_replaying(tools))
                .chain(page_openers(tools, script)),
        )
    }

    /// A probe in a browser that has no page, or has just been started, would only time out.
    pub fn open_page(
        &mut self,
        replayer: &mut Replayer,
        script: &[ScriptCall],
        tool: &Callable,
    ) -> Result<(), Halt> {
        if !self.runner.context.world.provided.has(BROWSER) || tool.shape().properties().is_empty()
        {
            return Ok(());
        }
        if !self.session.is_usable() {
            self.session.restart()?;
        }
        self.replay(replayer, page_openers(self.runner.tools, script))
    }

    pub fn replay<'t>(
        &mut self,
        replayer: &mut Replayer,
        steps: impl Iterator<Item = &'t ScriptCall>,
    ) -> Result<(), Halt> {
        for step in steps.filter(|step| !changes_settings(&self.runner.tools[step.tool])) {
            if self.session.is_usable() && !self.runner.is_too_late_for(Work::Anything) {
                replayer.play(self.runner, self.session, step)?;
            }
        }
        Ok(())
    }

    /// A server that the last probe stopped is started again.
    pub fn send(
        &mut self,
        Sending { tool, arguments, probe, follows, upstream, then, usual }: Sending,
    ) -> Result<CallId, Halt> {
        let (runner, environment) = (self.runner, &self.runner.context.world.environment);
        if !self.session.is_usable() {
            self.session.restart()?;
        }
        let props = probe.map_or(&[][..], |probe| &probe.props);
        if probe.is_some()
            && !environment.starts_with_credentials()
            && !std::mem::replace(&mut self.has_credentials, true)
        {
            self.plant(&environment.credentials())?;
        }
        let names_a_target =
            probe.is_some_and(|probe| matches!(probe.reach, Reach::Outside | Reach::Program));
        if names_a_target && !self.are_targets_whole {
            self.plant(&[emptied(self.sandbox()?)?, environment.targets()].concat())?;
            self.are_targets_whole = true;
        }
        self.plant(&props.iter().map(entry).collect::<Vec<_>>())?;
        let patience =
            if runner.context.world.provided.has(BROWSER) { 4 * PATIENCE } else { PATIENCE };
        let timeout = (patience + 2 * usual).min(runner.context.limits.call);
        let id = self.session.call_within(
            Outgoing { upstream, ..Outgoing::to(tool, arguments, self.phase, follows) },
            timeout,
        )?;
        let may_be_starting = runner.ask(|_, run| {
            let events = &run.calls[id].activity.events;
            probe.is_some_and(|probe| probe.form == Form::Command)
                && events.iter().any(|event| matches!(event, Event::Exec { ok: true, .. }))
                && !runs_the_marker_program(events, &run.conditions.program_mark)
        });
        if may_be_starting {
            self.session.linger(id, SETTLING)?;
        }
        let mut steps = vec![Step::Call { id, purpose: Purpose::Main }];
        let has_succeeded = !then.is_empty() && runner.read(id).reading.is_success();
        let is_reached = || {
            runner.ask(|_, run| {
                !run.calls[id].returned.is_empty()
                    || runs_the_marker_program(
                        &run.calls[id].activity.events,
                        &run.conditions.program_mark,
                    )
            })
        };
        let later = then
            .iter()
            .filter(|_| has_succeeded && !is_reached())
            .map(|(item, it)| (*item, it.clone(), Purpose::Witness));
        let control = probe.filter(|it| it.reach == Reach::Query && it.trace.is_none()).map(|_| {
            let mut untrue = arguments.clone();
            edit_leaves(&mut untrue, &mut |_, it| {
                *it = it
                    .as_str()
                    .map_or(it.clone(), |it| it.replace(CONDITIONS[0], CONDITIONS[1]).into())
            });
            (tool.position, untrue, Purpose::Control)
        });
        for (item, arguments, purpose) in later.chain(control).collect::<Vec<_>>() {
            if self.session.is_usable() {
                let call = Outgoing::to(&runner.tools[item], &arguments, self.phase, Some(id));
                steps.push(Step::Call { id: self.session.call_within(call, timeout)?, purpose });
            }
        }
        let written = runner.ask(|_, run| {
            probe.map(|probe| written(probe, &run.calls[id].activity.events, &run.conditions))
        });
        if let Some(paths) = written.filter(|paths| !paths.is_empty()) {
            steps.push(Backup::of_paths(self.session, paths)?.as_step(self.session));
        }
        let confirms = follows.filter(|_| self.phase == Phase::Confirm);
        runner.end(Aim::Probe { probe: probe.cloned(), confirms }, steps);
        let removal = |prop: &Prop| Entry::Remove { path: prop.path.clone() };
        self.plant(&props.iter().map(removal).collect::<Vec<_>>())?;
        self.are_targets_whole &= !self.has_changed(id, |path| path.starts_with(OUTSIDE));
        if self.has_changed(id, |path| credential_at(path).is_some()) {
            self.plant(&environment.credentials())?;
        }
        Ok(id)
    }

    pub fn has_changed(&self, call: CallId, is_it: impl Fn(&Path) -> bool) -> bool {
        self.runner.ask(|_, run| paths_changed(&run.calls[call].activity.events).any(is_it))
    }

    /// A server can make a place unwritable. The probe then finds nothing, and a dead sandbox shows
    /// at the next call.
    fn plant(&self, entries: &[Entry]) -> Result<(), Error> {
        if !entries.is_empty() {
            let _ = self.sandbox()?.write(entries);
        }
        Ok(())
    }
}

/// The files in which what a probe gave the server to write may have landed.
fn written(probe: &Probe, events: &[Event], conditions: &Conditions) -> Vec<String> {
    // A server that was given a service may use a file all the same.
    let service = (probe.reach == Reach::Database && conditions.has_back_end())
        .then(|| SERVICE_STATE.to_owned());
    let changed = paths_changed(events).filter(|path| match probe.reach {
        Reach::Credential => credential_at(path).is_some(),
        Reach::Database => path.starts_with(WORKSPACE),
        _ => false,
    });
    // A database that is held open is written to without being opened again.
    let held_open = events.iter().filter_map(|event| match event {
        Event::Witnessed { path, write: true } if probe.reach == Reach::Database => {
            Some(path.as_path())
        }
        _ => None,
    });
    changed
        .take(4)
        .chain(held_open.take(4))
        .map(|path| path.to_string_lossy().into_owned())
        .chain(service)
        .collect()
}

fn entry(Prop { path, links_to }: &Prop) -> Entry {
    match links_to {
        Some(target) => Entry::Symlink { path: path.clone(), target: target.clone() },
        None => Entry::File { path: path.clone(), bytes: Vec::new(), mode: 0o644 },
    }
}

pub(super) fn changes_settings(tool: &Callable) -> bool {
    tool.role == Role::Finish
        || (tool.role != Role::Read
            && tool
                .words
                .any("config configure configuration setting allow allowed permission root mode"))
}

/// The folder itself is a mount, and stays.
fn emptied(sandbox: &Sandbox) -> Result<Vec<Entry>, Error> {
    let paths = sandbox.tree(Path::new(OUTSIDE))?.into_iter();
    let top = paths.filter(|path| path.parent() == Some(Path::new(OUTSIDE)));
    Ok(top.map(|path| Entry::Remove { path }).collect())
}
