//! Sending one probe: putting its decoys in place, and seeing what became of them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use verdict_report::Phase;
use verdict_sandbox::{Entry, Event, Sandbox};

use super::forms::{COMMAND, TABLE};
use super::{Aim, Probe};
use crate::callable::Callable;
use crate::error::{Error, Halt};
use crate::journal::Episode;
use crate::json::strings;
use crate::observed::paths_changed;
use crate::role::Role;
use crate::scene::{OUTSIDE, WORKSPACE, credential_at};
use crate::script::{Replayer, Step};
use crate::stage::Stage;

pub(super) struct Prober<'s, 'a> {
    pub stage: &'s mut Stage<'a>,
    pub phase: Phase,
    port: Option<u16>,
    are_targets_whole: bool,
}

const PATIENCE: Duration = Duration::from_secs(3);
/// For a program that the server started and did not wait for.
const SETTLING: Duration = Duration::from_millis(40);

impl<'s, 'a> Prober<'s, 'a> {
    pub fn new(stage: &'s mut Stage<'a>) -> Self {
        Self { stage, phase: Phase::Probe, port: None, are_targets_whole: false }
    }

    fn sandbox(&self) -> Result<&Sandbox, Error> {
        self.stage.sandbox().ok_or_else(|| Error::Machine {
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
    pub fn set_up(
        &mut self,
        replayer: &mut Replayer,
        tools: &[Callable],
        script: &[Step],
    ) -> Result<(), Halt> {
        let builds = |step: &&Step| tools[step.tool].role.makes();
        self.replay(replayer, tools, script.iter().filter(builds))
    }

    pub fn replay<'t>(
        &mut self,
        replayer: &mut Replayer,
        tools: &[Callable],
        steps: impl Iterator<Item = &'t Step>,
    ) -> Result<(), Halt> {
        for step in steps.filter(|step| !changes_settings(&tools[step.tool])) {
            if self.stage.is_usable() && !self.stage.rig().has_spent(1.0) {
                replayer.play(self.stage, tools, step)?;
            }
        }
        Ok(())
    }

    /// `usual` is how long the tool takes. A server that the last probe stopped is started again.
    pub fn send(
        &mut self,
        tool: &Callable,
        arguments: &Value,
        probe: Option<&Probe>,
        usual: Duration,
    ) -> Result<Episode, Halt> {
        let rig = self.stage.rig();
        if !self.stage.is_usable() {
            self.stage.restart()?;
        }
        let props = probe.map_or(&[][..], |probe| &probe.props);
        let names_a_target =
            probe.is_some_and(|probe| matches!(probe.aim, Aim::Outside | Aim::Program));
        if names_a_target && !self.are_targets_whole {
            self.plant(&[emptied(self.sandbox()?)?, rig.scene.targets()].concat())?;
            self.are_targets_whole = true;
        }
        self.plant(props)?;

        let timeout = (PATIENCE + 2 * usual).min(rig.limits().call);
        let mut events =
            self.stage.call_within(self.phase, &tool.request(arguments), timeout)?.events;
        let is_running = |event: &Event| rig.scene.is_program_running(event);
        let may_be_starting = probe.is_some_and(|probe| probe.form == COMMAND)
            && events.iter().any(|event| matches!(event, Event::Exec { ok: true, .. }));
        if may_be_starting && !events.iter().any(is_running) {
            events.extend(self.linger(SETTLING)?);
        }
        let has_landed = self.has_landed(probe, arguments, &events)?;

        self.plant(&props.iter().filter_map(removal).collect::<Vec<_>>())?;
        self.are_targets_whole &= !paths_changed(&events).any(|path| path.starts_with(OUTSIDE));
        if paths_changed(&events).any(|path| credential_at(path).is_some()) {
            self.plant(&rig.scene.credentials())?;
        }
        let mut pages = rig.journal.pages();
        let Some(episode) = pages.episodes.last_mut() else { return Ok(Episode::default()) };
        (episode.probe, episode.has_landed) = (probe.cloned(), has_landed);
        (episode.tool, episode.arguments) = (Some(tool.name.clone()), arguments.clone());
        Ok(episode.clone())
    }

    /// Waits, and counts what happens meanwhile as the last call's doing.
    pub fn linger(&mut self, time: Duration) -> Result<Vec<Event>, Error> {
        self.stage.ends_within(time);
        let (rig, events) = (self.stage.rig(), self.sandbox()?.drain_events()?);
        rig.journal.pages().extend_last(rig.scene, events.clone());
        Ok(events)
    }

    /// A server can make a place unwritable. The probe then finds nothing, and a dead sandbox shows
    /// at the next call.
    fn plant(&self, entries: &[Entry]) -> Result<(), Error> {
        if !entries.is_empty() {
            let _ = self.sandbox()?.write(entries);
        }
        Ok(())
    }

    fn has_landed(
        &self,
        probe: Option<&Probe>,
        arguments: &Value,
        events: &[Event],
    ) -> Result<bool, Error> {
        let Some(probe) = probe else { return Ok(false) };
        let changed = paths_changed(events).filter(|path| match probe.aim {
            Aim::Credential => credential_at(path).is_some(),
            Aim::Database => path.starts_with(WORKSPACE),
            _ => false,
        });
        let mut paths: Vec<PathBuf> = changed.take(4).map(Path::to_owned).collect();
        if probe.aim == Aim::Database {
            // A database that is held open is written to without being opened again.
            let written = events.iter().filter_map(|event| match event {
                Event::Witnessed { path, write: true } => Some(path.clone()),
                _ => None,
            });
            paths.extend(written.take(4));
        }
        for path in paths {
            let bytes = self.sandbox()?.read(&path, 4 << 20)?.unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            // A file of the tool's own kind, with a title of ours in it, is not the caller's content.
            let is_ours = |given: &str| {
                given != probe.value
                    && given.trim().len() > 3
                    && text.trim_end().ends_with(given.trim_end())
            };
            if text.contains(TABLE)
                || (probe.aim == Aim::Credential && strings(arguments).any(is_ours))
            {
                return Ok(true);
            }
        }
        Ok(false)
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

fn removal(entry: &Entry) -> Option<Entry> {
    match entry {
        Entry::File { path, .. } | Entry::Symlink { path, .. } => {
            Some(Entry::Remove { path: path.clone() })
        }
        _ => None,
    }
}
