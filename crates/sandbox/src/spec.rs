//! What a caller asks for.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use verdict_record::HOME;

use crate::Error;

pub(crate) const USER: &str = "sandbox";
pub(crate) const SCRATCH_FOLDERS: [&str; 4] = [HOME, "/tmp", "/var/tmp", "/dev/shm"];

/// Limits on everything in one sandbox together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub memory_bytes: u64,
    /// Also bounds the number of threads, to eight times as many.
    pub processes: u64,
    /// Also bounds the number of files, to one for each 4 KiB.
    pub scratch_bytes: u64,
}

impl Limits {
    /// Generous, since many libraries start a thread for each core.
    pub(crate) fn threads(self) -> u64 {
        self.processes.saturating_mul(8)
    }

    pub(crate) fn scratch_files(self) -> u64 {
        (self.scratch_bytes / 4096).max(64)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    ReadOnly,
    /// Writes succeed, and are discarded with the sandbox.
    Throwaway,
    /// Writes reach the host.
    Writable,
}

/// A file or folder of the host, shown at `target`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mount {
    pub source: PathBuf,
    pub target: PathBuf,
    pub access: Access,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spec {
    pub mounts: Vec<Mount>,
    /// Sandbox paths, within mounts, that are shown as empty.
    pub masked: Vec<PathBuf>,
    pub limits: Limits,
    /// Read-only opens under these, as under the system's folders, are not reported.
    pub quiet_prefixes: Vec<PathBuf>,
    /// Decoy folders or files for inotify to watch, once [`Sandbox::write`](crate::Sandbox::write) has
    /// made them. One that lies outside every mount becomes a folder of scratch space.
    pub watched: Vec<PathBuf>,
    /// `host` or `host:port`, relayed to the real host. All other traffic ends in the sink.
    pub relay_hosts: Vec<String>,
    /// Lead the connections of unobserved commands to the sink too, so that it can answer them.
    pub always_diverts: bool,
    /// Allow System V shared memory, which the memory limit does not see. For trusted programs only.
    pub allows_shared_memory: bool,
    /// The names of its user and its host: lower-case letters, digits and `-`.
    pub user_name: String,
    pub host_name: String,
}

impl Spec {
    pub fn new(limits: Limits) -> Spec {
        Spec {
            mounts: Vec::new(),
            masked: Vec::new(),
            limits,
            quiet_prefixes: Vec::new(),
            watched: Vec::new(),
            relay_hosts: Vec::new(),
            always_diverts: false,
            allows_shared_memory: false,
            user_name: USER.to_owned(),
            host_name: USER.to_owned(),
        }
    }

    /// A checked copy, with real source paths and each mount after those that contain it.
    pub(crate) fn resolved(&self) -> Result<Spec, Error> {
        let invalid = |cause| Error::InvalidSpec { cause };
        let Limits { memory_bytes, processes, scratch_bytes } = self.limits;
        if [memory_bytes, processes, scratch_bytes].contains(&0) {
            return Err(invalid("a limit is zero".into()));
        }
        let is_a_name = |name: &String| {
            name.starts_with(char::is_alphabetic)
                && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
        };
        if !is_a_name(&self.user_name) || !is_a_name(&self.host_name) {
            return Err(invalid("the name of its user or its host is not plain".into()));
        }
        let targets = self.mounts.iter().map(|mount| &mount.target);
        if let Some(path) = targets.chain(&self.masked).chain(&self.watched).find(|p| !is_plain(p))
        {
            return Err(invalid(format!(
                "{path:?} must be an absolute UTF-8 path below /, without `..`"
            )));
        }
        let mut spec = self.clone();
        for Mount { source, .. } in &mut spec.mounts {
            *source = source
                .canonicalize()
                .map_err(|e| invalid(format!("cannot mount {source:?}: {e}")))?;
        }
        spec.mounts.sort_by_key(|mount| mount.target.components().count());
        Ok(spec)
    }
}

fn is_plain(path: &Path) -> bool {
    path.is_absolute()
        && path.parent().is_some()
        && path.to_str().is_some()
        && path.components().all(|part| part != Component::ParentDir)
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// `argv[0]` is looked up on the `PATH` of `env`.
    pub argv: Vec<String>,
    /// `HOME`, `USER`, `PATH`, `LANG`, `TZ`, `TMPDIR` and the CA variables are added where missing.
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    /// When false there is no tracing and none of its cost. The confinement is the same.
    pub observed: bool,
}

impl Command {
    /// An observed command that runs in [`HOME`].
    pub fn new(argv: impl IntoIterator<Item = impl Into<String>>) -> Command {
        let argv = argv.into_iter().map(Into::into).collect();
        Command { argv, env: BTreeMap::new(), cwd: HOME.into(), observed: true }
    }
}

/// One step of [`Sandbox::write`](crate::Sandbox::write).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry {
    File {
        path: PathBuf,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        mode: u32,
    },
    /// A folder that is already there keeps its contents.
    Dir {
        path: PathBuf,
    },
    Symlink {
        path: PathBuf,
        target: PathBuf,
    },
    /// Removes a whole tree. A missing path is not an error.
    Remove {
        path: PathBuf,
    },
}

pub(crate) const SYSTEM_FOLDERS: [&str; 7] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
