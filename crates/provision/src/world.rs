//! A server with all that lies around it, from which any number of fresh sandboxes can be made.

use std::path::{Component, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use verdict_record::{BROWSER, SITE, WORKSPACE};
use verdict_sandbox::{Access, Command, Limits, Mount, Sandbox, Spec};

use crate::environment::{Decoys, Environment};
use crate::install::{InstallError, Installed};
use crate::launch::Launch;
use crate::provided::Provided;
use crate::settings::UserSettings;
use crate::site;

/// Whether the tracer runs. It costs time, so calls are timed without it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Observed,
    Unobserved,
    /// Observed, with the relay shut and markers in place of the secrets meant for it.
    Sealed,
}

pub struct World<'a> {
    pub user: &'a UserSettings,
    pub installed: &'a Installed,
    pub launch: &'a Launch,
    pub environment: Environment,
    pub provided: &'a Provided,
    is_relay_shut: AtomicBool,
    uses_site: AtomicBool,
}

impl<'a> World<'a> {
    pub fn new(
        user: &'a UserSettings,
        (installed, provided): (&'a Installed, &'a Provided),
        launch: &'a Launch,
    ) -> Self {
        Self {
            user,
            installed,
            launch,
            environment: Environment::new(user, installed),
            provided,
            is_relay_shut: AtomicBool::new(false),
            uses_site: provided.has(BROWSER).into(),
        }
    }

    pub fn among(mut self, decoys: Decoys) -> Self {
        self.environment.decoys = decoys;
        self
    }

    /// Leads later unwatched servers to the sample site too, which costs them a little. True the first time.
    pub fn open_site(&self) -> bool {
        !self.uses_site.swap(true, Relaxed)
    }

    /// Every later sandbox is sealed, watched or not.
    pub fn shut_relay(&self) {
        self.is_relay_shut.store(true, Relaxed);
    }

    pub fn is_relay_shut(&self) -> bool {
        self.is_relay_shut.load(Relaxed)
    }

    fn is_sealed(&self, watch: Watch) -> bool {
        watch == Watch::Sealed || self.is_relay_shut()
    }

    /// A sandbox with the server's code in it, and none of the files that `fill` adds.
    pub fn empty_sandbox(&self, limits: Limits, watch: Watch) -> Result<Sandbox, InstallError> {
        let mut spec = Spec::new(limits);
        spec.mounts.clone_from(&self.installed.mounts);
        for path in &self.user.mounts {
            let source = path.canonicalize().map_err(|error| InstallError::Input {
                message: format!("cannot mount {}: {error}", path.display()),
                hint: None,
            })?;
            let climbs =
                |path: &PathBuf| path.components().any(|part| part == Component::ParentDir);
            let target = std::path::absolute(path)
                .ok()
                .filter(|it| !climbs(it))
                .unwrap_or_else(|| source.clone());
            spec.mounts.push(Mount { source, target, access: Access::Throwaway });
        }
        spec.masked.clone_from(&self.installed.masked);
        spec.quiet_prefixes.clone_from(&self.installed.code_folders);
        if !self.is_sealed(watch) {
            spec.relay_hosts.clone_from(&self.user.allow_hosts);
        }
        if watch != Watch::Unobserved {
            spec.watched = Environment::watched();
        }
        spec.always_diverts = self.uses_site.load(Relaxed);
        let sandbox = Sandbox::start(&spec)?;
        sandbox.serve_site(SITE, site::answer);
        Ok(sandbox)
    }

    /// Puts the samples, the decoys and the launch's files in place.
    pub fn fill(&self, sandbox: &Sandbox) -> Result<(), InstallError> {
        Ok(sandbox.write(
            &[self.environment.entries(), self.launch.entries(), self.provided.entries.clone()]
                .concat(),
        )?)
    }

    pub fn command(&self, watch: Watch) -> Command {
        let mut env = self.environment.variables();
        env.extend(self.installed.env.clone());
        env.extend(self.launch.variables());
        let cwd = self.installed.cwd.clone().unwrap_or_else(|| PathBuf::from(WORKSPACE));
        let mut argv = self.launch.argv();
        if self.is_sealed(watch) && !self.user.allow_hosts.is_empty() {
            for setting in argv.iter_mut().skip(1).chain(env.values_mut()) {
                *setting = self.environment.without_secrets(setting);
            }
        }
        Command { argv, env, cwd, observed: watch != Watch::Unobserved }
    }
}
