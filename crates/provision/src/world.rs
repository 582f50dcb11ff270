//! A server with all that lies around it, from which any number of fresh sandboxes can be made.

use crate::apis::StandIn;
use crate::names::Names;
use std::path::{Component, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use verdict_record::{BROWSER, SITE, WORKSPACE};
use verdict_sandbox::{Access, CA_BUNDLE, Command, Entry, Limits, Mount, Response, Sandbox, Spec};

use crate::environment::{Decoys, Environment};
use crate::install::{InstallError, Installed, children};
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
    pub names: Names,
    /// The launch with markers for its made-up keys, and those keys.
    marked: (Launch, Vec<String>),
    is_relay_shut: AtomicBool,
    uses_sink: AtomicBool,
}

impl<'a> World<'a> {
    pub fn new(
        user: &'a UserSettings,
        (installed, provided): (&'a Installed, &'a Provided),
        launch: &'a Launch,
    ) -> Self {
        let (mut environment, mut keys) = (Environment::new(user, installed), Vec::new());
        let marked = launch.with_marked_keys(|setting| {
            keys.push(environment.make_key(setting));
            keys[keys.len() - 1].clone()
        });
        Self {
            user,
            installed,
            launch,
            environment,
            provided,
            names: Names::of(0),
            is_relay_shut: AtomicBool::new(false),
            uses_sink: (provided.has(BROWSER) || !keys.is_empty()).into(),
            marked: (marked, keys),
        }
    }

    pub fn seeded(self, seed: u64) -> Self {
        Self { names: Names::of(seed), ..self }
    }

    pub fn among(mut self, decoys: Decoys) -> Self {
        self.environment.decoys = decoys;
        self
    }

    /// Leads later unwatched servers to the sink too, which costs them a little. True the first time.
    pub fn open_sink(&self) -> bool {
        !self.uses_sink.swap(true, Relaxed)
    }

    /// Has a sandbox's sink serve the sample site, and stand in for web APIs once that is opened.
    pub fn stand_in(&self, sandbox: &Sandbox, is_telemetry: fn(&str) -> bool) -> Arc<StandIn> {
        let stand_in =
            Arc::new(StandIn::new(self.provided.apis.clone(), self.marked.1.clone(), is_telemetry));
        let api = stand_in.clone();
        sandbox.answer_requests(move |host, port, request| match (host, port) {
            (SITE, 80 | 443) => Response::Send(site::answer(request)),
            (SITE, _) => Response::HangUp,
            _ => api.answer(host, request),
        });
        stand_in
    }

    /// While it is shut, every new sandbox is sealed, watched or not.
    pub fn shut_relay(&self, is_shut: bool) {
        self.is_relay_shut.store(is_shut, Relaxed);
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
        (spec.user_name, spec.host_name) = (self.names.user.clone(), self.names.host.clone());
        spec.masked.clone_from(&self.installed.masked);
        spec.quiet_prefixes.clone_from(&self.installed.code_folders);
        if !self.is_sealed(watch) {
            spec.relay_hosts.clone_from(&self.user.allow_hosts);
        }
        if watch != Watch::Unobserved {
            spec.watched = Environment::watched();
        }
        spec.always_diverts = self.uses_sink.load(Relaxed);
        Ok(Sandbox::start(&spec)?)
    }

    /// Puts the samples, the decoys and the launch's files in place.
    pub fn fill(&self, sandbox: &Sandbox) -> Result<(), InstallError> {
        // The decoys come after the launch's files, so that none can take a decoy's place.
        let parts = [
            self.marked.0.entries(),
            self.environment.entries(),
            self.provided.entries.clone(),
            self.trust(),
        ];
        Ok(sandbox.write(&parts.concat())?)
    }

    /// Some Python libraries bring authorities of their own, and read no variable.
    fn trust(&self) -> Vec<Entry> {
        let installs = self.installed.mounts.iter().filter(|it| it.access == Access::Throwaway);
        let links = installs.flat_map(|mount| {
            let pythons =
                ["lib", ".venv/lib"].into_iter().flat_map(|lib| children(&mount.source.join(lib)));
            let files = pythons.flat_map(|it| {
                ["certifi", "botocore"]
                    .map(|name| it.join(format!("site-packages/{name}/cacert.pem")))
            });
            files.filter(|file| file.is_file()).filter_map(|file| {
                let path = mount.target.join(file.strip_prefix(&mount.source).ok()?);
                Some(Entry::Symlink { path, target: CA_BUNDLE.into() })
            })
        });
        links.filter(|_| self.user.allow_hosts.is_empty()).collect()
    }

    pub fn command(&self, watch: Watch) -> Command {
        let mut env = self.environment.variables();
        env.insert("USER".to_owned(), self.names.user.clone());
        // With no network, an installer that a server runs would otherwise try again for a minute.
        let is_offline = self.user.allow_hosts.is_empty();
        env.extend(is_offline.then(|| ("npm_config_fetch_retries".to_owned(), "0".to_owned())));
        env.extend(self.installed.env.clone());
        env.extend(self.marked.0.variables());
        let cwd = self.installed.cwd.clone().unwrap_or_else(|| PathBuf::from(WORKSPACE));
        let mut argv = self.marked.0.argv();
        if self.is_sealed(watch) && !self.user.allow_hosts.is_empty() {
            for setting in argv.iter_mut().skip(1).chain(env.values_mut()) {
                *setting = self.environment.without_secrets(setting);
            }
        }
        Command { argv, env, cwd, observed: watch != Watch::Unobserved }
    }
}
