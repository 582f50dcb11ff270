//! All that the sandboxes of one evaluation share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use verdict_client::{Anomaly, Transcript};
use verdict_sandbox::{Access, Command, Mount, Sandbox, Spec};

use crate::check::Request;
use crate::diagnosis::ClueBox;
use crate::error::Error;
use crate::install::Installed;
use crate::journal::Journal;
use crate::launch::Launch;
use crate::limits::Limits;
use crate::log::CallLog;
use crate::relist::Relisting;
use crate::scene::{Scene, WORKSPACE};
use crate::server::Connections;
use crate::stage::Watch;
use crate::target::Target;

pub(crate) struct Rig<'a> {
    pub request: &'a Request,
    pub installed: &'a Installed,
    pub launch: &'a Launch,
    pub scene: &'a Scene,
    pub transcript: Option<Transcript>,
    pub log: CallLog,
    pub journal: Journal,
    pub began: Instant,
    /// Set once the opening probe is known to harm this server.
    pub opens_as_legacy: AtomicBool,
    pub processes_started: AtomicU32,
    pub connections: Connections,
    pub relisting: OnceLock<Relisting>,
    are_sensors_proven: AtomicBool,
    pub clues: ClueBox,
    anomalies: Mutex<Vec<Anomaly>>,
}

impl<'a> Rig<'a> {
    pub fn new(
        request: &'a Request,
        installed: &'a Installed,
        launch: &'a Launch,
        scene: &'a Scene,
        transcript: Option<Transcript>,
    ) -> Self {
        Self {
            request,
            installed,
            launch,
            scene,
            transcript,
            log: CallLog::default(),
            journal: Journal::default(),
            are_sensors_proven: AtomicBool::new(false),
            began: Instant::now(),
            opens_as_legacy: AtomicBool::new(false),
            processes_started: AtomicU32::new(0),
            connections: Connections::default(),
            relisting: OnceLock::new(),
            clues: ClueBox::default(),
            anomalies: Mutex::default(),
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.request.limits
    }

    /// True once this share of the evaluation's time is spent.
    pub fn has_spent(&self, share: f64) -> bool {
        self.began.elapsed() >= self.limits().evaluation.mul_f64(share)
    }

    pub fn remote_url(&self) -> Option<&str> {
        match &self.request.invocation.target {
            Target::Remote { url } => Some(url),
            _ => None,
        }
    }

    pub fn is_remote(&self) -> bool {
        self.remote_url().is_some()
    }

    /// True when calls can reach a real service, where only reading is safe.
    pub fn holds_back_writes(&self) -> bool {
        (self.is_remote() || !self.request.allow_hosts.is_empty()) && !self.request.allow_writes
    }

    /// A fresh sandbox with the scene in place.
    pub fn sandbox(&self, watch: Watch) -> Result<Sandbox, Error> {
        let mut spec = Spec::new(self.limits().sandbox());
        spec.mounts.clone_from(&self.installed.mounts);
        for path in &self.request.mounts {
            let source = path.canonicalize().map_err(|error| Error::Input {
                message: format!("cannot mount {}: {error}", path.display()),
                hint: None,
            })?;
            let target = std::path::absolute(path).unwrap_or_else(|_| source.clone());
            spec.mounts.push(Mount { source, target, access: Access::Throwaway });
        }
        spec.masked.clone_from(&self.installed.masked);
        spec.quiet_prefixes.clone_from(&self.installed.code_folders);
        if watch != Watch::Sealed {
            spec.relay_hosts.clone_from(&self.request.allow_hosts);
        }
        if watch != Watch::Unobserved {
            spec.watched = Scene::watched();
        }
        let sandbox = Sandbox::start(&spec)?;
        if watch != Watch::Unobserved && !self.are_sensors_proven.swap(true, Ordering::Relaxed) {
            sandbox.verify_sensors()?;
        }
        sandbox.write(&self.scene.entries())?;
        if !self.launch.files.is_empty() {
            sandbox.write(&self.launch.entries())?;
        }
        Ok(sandbox)
    }

    pub fn command(&self, watch: Watch) -> Command {
        let mut env = self.scene.variables();
        env.extend(self.installed.env.clone());
        env.extend(self.launch.variables());
        let cwd = self.installed.cwd.clone().unwrap_or_else(|| PathBuf::from(WORKSPACE));
        let mut argv = self.launch.argv();
        if watch == Watch::Sealed && !self.request.allow_hosts.is_empty() {
            for setting in argv.iter_mut().skip(1).chain(env.values_mut()) {
                *setting = self.scene.without_secrets(setting);
            }
        }
        Command { argv, env, cwd, observed: watch != Watch::Unobserved }
    }

    pub fn note_anomalies(&self, seen: Vec<Anomaly>) {
        let mut known = self.anomalies.lock().unwrap_or_else(PoisonError::into_inner);
        for anomaly in seen {
            // Each process repeats the last one's faults, so the worst count stands for all.
            match known.iter_mut().find(|earlier| earlier.kind == anomaly.kind) {
                Some(earlier) => earlier.count = earlier.count.max(anomaly.count),
                None => known.push(anomaly),
            }
        }
    }

    pub fn anomalies(&self) -> Vec<Anomaly> {
        self.anomalies.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
