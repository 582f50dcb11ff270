//! What to check, and how.

use crate::error::Error;
use std::collections::BTreeMap;
use std::path::PathBuf;
use verdict_report::visible;
use verdict_sandbox::parse_relay_host;

use jiff::civil::Date;
use verdict_provision::environment::Environment;
use verdict_provision::install;
use verdict_provision::settings::UserSettings;
use verdict_provision::target::Invocation;

use crate::limits::Limits;
use crate::profile::Profile;

/// What to check, and how.
#[derive(Debug, Clone)]
pub struct Request {
    pub invocation: Invocation,
    /// Variables for the server, in which `{workspace}` stands for the scratch folder.
    pub env: BTreeMap<String, String>,
    /// Sent with every HTTP request to the server. No value reaches a report.
    pub headers: Vec<(String, String)>,
    /// Where a package or command serves HTTP inside the sandbox, such as
    /// `http://localhost:8080/mcp`. Only its port and path count, and either may be left out.
    /// Streamable HTTP and HTTP+SSE are told apart by asking. With `None`, stdio is tried first.
    pub endpoint: Option<String>,
    /// Files and folders of the user's to show at the same path. Writes to them are thrown away.
    pub mounts: Vec<PathBuf>,
    /// Resolve dependencies as they were on this day.
    pub as_of: Option<Date>,
    /// Bounds on dependencies: `mcp<2` for PyPI, `zod@3` for npm.
    pub constraints: Vec<String>,
    /// Add the arguments, variables and files that the server documents or asks for.
    pub discovers: bool,
    /// Some settings only stand in for real ones, so a server that trips over them is not blamed.
    pub has_stand_ins: bool,
    /// Files to add to the workspace, by relative path. A folder's path ends in `/`.
    pub files: BTreeMap<String, String>,
    /// The services to start, in place of those that it seems to need.
    pub services: Option<Vec<String>>,
    /// More data for a service, by its name, in the form of its own seed.
    pub service_seeds: BTreeMap<String, String>,
    pub profile: Option<Profile>,
    pub runs: u32,
    pub seed: Option<u64>,
    pub allow_hosts: Vec<String>,
    /// Call tools that are not marked read-only even though a real service can be reached.
    pub allow_writes: bool,
    /// The same for these tools alone.
    pub allowed_writers: Vec<String>,
    /// The names in `env` and `headers` whose values are secret, whatever they look like.
    pub secret_names: Vec<String>,
    /// The address of the registry that asks. A remote server is then told it, is called at a slow
    /// pace, and is reached only at a public address.
    pub on_behalf_of: Option<String>,
    pub limits: Limits,
    /// Where to write every raw frame.
    pub transcript: Option<PathBuf>,
    pub scanner: Scanner,
    /// Files of results that outside scanners made.
    pub scan_results: Vec<PathBuf>,
}

impl Request {
    pub fn new(invocation: Invocation) -> Self {
        Self {
            invocation,
            env: BTreeMap::new(),
            headers: Vec::new(),
            endpoint: None,
            mounts: Vec::new(),
            as_of: None,
            constraints: Vec::new(),
            discovers: true,
            has_stand_ins: false,
            files: BTreeMap::new(),
            services: None,
            service_seeds: BTreeMap::new(),
            profile: None,
            runs: 1,
            seed: None,
            allow_hosts: Vec::new(),
            allow_writes: false,
            allowed_writers: Vec::new(),
            secret_names: Vec::new(),
            on_behalf_of: None,
            limits: Limits::default(),
            transcript: None,
            scanner: Scanner::default(),
            scan_results: Vec::new(),
        }
    }
}

/// Whether to run Cisco's MCP Scanner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scanner {
    /// When it is on `PATH`.
    #[default]
    Auto,
    /// Install a pinned version and run that.
    Cisco,
    None,
}

impl Request {
    pub(crate) fn user_settings(&self) -> UserSettings {
        let declared = || self.invocation.manifest.as_ref()?.endpoint();
        UserSettings {
            invocation: self.invocation.clone(),
            env: self.env.clone(),
            headers: self.headers.clone(),
            endpoint: self.endpoint.clone().or_else(declared),
            mounts: self.mounts.clone(),
            has_stand_ins: self.has_stand_ins,
            files: self.files.clone(),
            allow_hosts: self.allow_hosts.clone(),
            allow_writes: self.allow_writes,
            allowed_writers: self.allowed_writers.clone(),
            secret_names: self.secret_names.clone(),
            on_behalf_of: self.on_behalf_of.clone(),
        }
    }

    pub(crate) fn manner(&self) -> install::Manner {
        install::Manner { is_afresh: false, downloads: self.limits.downloads }
    }

    pub(crate) fn install_options(&self) -> Result<install::Options, install::InstallError> {
        Ok(install::Options {
            cache: install::default_cache()?,
            cache_bytes: self.limits.cache_bytes,
            as_of: self.as_of,
            constraints: self.constraints.clone(),
            sandbox_limits: self.limits.sandbox(),
            timeout: self.limits.install,
            scripts: Environment::for_install_scripts(),
        })
    }
}

pub(crate) fn refuse_bad_hosts(hosts: &[String]) -> Result<(), Error> {
    match hosts.iter().find(|host| parse_relay_host(host).is_none()) {
        Some(bad) => Err(Error::Input {
            message: format!("--allow-host {} is not a host", visible(bad, 200)),
            hint: Some(
                "give a name or an address, with or without a port, as in api.example.com:443"
                    .to_owned(),
            ),
        }),
        None => Ok(()),
    }
}
