//! The security part of an evaluation: probing, trying findings again, and raising flags.

use std::cell::OnceCell;
use std::time::Duration;

use verdict_report::Evaluation;
use verdict_sandbox::Event;

use crate::callable::Callable;
use crate::check::Reporter;
use crate::checks::{self, Dossier};
use crate::error::{Error, Halt};
use crate::journal::Moment;
use crate::rig::Rig;
use crate::scene::Scene;
use crate::scope::Bounds;
use crate::script::Step;
use crate::stage::{Stage, Watch};
use crate::{probe, touched};

/// For a request that is on its way when the last call ends.
const AFTERMATH: Duration = Duration::from_millis(100);

/// What is known of a server beside the journal. It stays empty for one that does not start.
#[derive(Default)]
pub(crate) struct Examination {
    pub callables: Vec<Callable>,
    script: Vec<Step>,
    instructions: String,
    is_remote: bool,
    unprobed: Vec<String>,
}

impl Examination {
    /// Goes on from where exploring left the stage. Nothing may be timed meanwhile.
    pub fn of(
        stage: &mut Stage,
        (tools, script): (&[Callable], &[Step]),
        progress: Reporter,
    ) -> Result<Self, Error> {
        let rig = stage.rig();
        let mut found = Self {
            script: script.to_vec(),
            instructions: stage.session().instructions.clone().unwrap_or_default(),
            is_remote: rig.is_remote(),
            ..Self::default()
        };
        if found.is_remote {
            return Ok(found);
        }
        stage.events()?;
        let bounds = Bounds::of(rig, tools, &found.instructions);
        let probe = |stage: &mut Stage| probe::probe_all(stage, (tools, script), &bounds, progress);
        let probed = match rig.request.allow_hosts.is_empty() {
            true => probe(stage),
            false => Stage::start(rig, Watch::Sealed).and_then(|mut sealed| probe(&mut sealed)),
        };
        found.unprobed = match probed {
            Ok(unprobed) => unprobed,
            Err(Halt::Ours(error)) => return Err(error),
            Err(Halt::Obstacle(_)) => tools.iter().map(|tool| tool.name.clone()).collect(),
        };
        let is_lookup =
            |event: &Event| matches!(event, Event::Lookup { .. } | Event::Connect { .. });
        if rig.journal.pages().episodes.iter().flat_map(|episode| &episode.events).any(is_lookup) {
            stage.ends_within(AFTERMATH);
        }
        stage.events()?;
        Ok(found)
    }

    /// Fills in the flags, the scope and what was touched.
    pub fn conclude(&self, rig: &Rig, evaluation: &mut Evaluation) -> Result<(), Error> {
        rig.journal.note(&Scene::of_any_run(), Moment::Install, &rig.installed.script_events);
        let bounds = Bounds::of(rig, &self.callables, &self.instructions);
        let unconfirmed = || self.read(rig, &bounds, checks::unconfirmed);
        if !rig.is_remote()
            && let Err(Halt::Ours(error)) =
                probe::retry_findings(rig, (&self.callables, &self.script), &unconfirmed)
        {
            return Err(error);
        }
        evaluation.flags = self.read(rig, &bounds, checks::flags);
        evaluation.touched =
            (!rig.is_remote()).then(|| touched::summary(&rig.journal.pages().episodes));
        evaluation.scope = bounds.scope;
        Ok(())
    }

    fn read<T>(&self, rig: &Rig, bounds: &Bounds, reader: fn(&Dossier) -> T) -> T {
        reader(&Dossier {
            rig,
            callables: &self.callables,
            relisted: rig.relisting.get().map(|relisting| &relisting.tools[..]),
            announced_change: rig.relisting.get().is_some_and(|relisting| relisting.was_announced),
            instructions: &self.instructions,
            episodes: &rig.journal.pages().episodes,
            bounds,
            was_observed: !self.is_remote,
            unprobed: &self.unprobed,
            documentation: OnceCell::new(),
        })
    }
}
