//! The install cache. An entry is a folder with a lock, a record, and the install that the record names.
//!
//! Readers do not wait for a writer: an install is whole before its record is renamed into place, and is never
//! changed afterwards.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use verdict_report::Subject;
use verdict_sandbox::{Access, Mount};

use super::job::Job;
use super::time::{date_of, end_of_day};
use super::{InstallError, Installed, SERVER_FOLDER, contents, host, prune, runtime, settings};
use crate::target::Target;

const LAYOUT: &str = "installs-v1";
const RECORD: &str = "record.json";
const LOCK: &str = "lock";
/// Dependencies drift, and a grade is of what a user would get today.
const FRESH_SECONDS: i64 = 24 * 60 * 60;
/// How long a replaced install is kept for evaluations that still run on it.
const GRACE_SECONDS: i64 = 60 * 60;

/// Where an install is made.
pub struct Site<'a> {
    /// Becomes [`SERVER_FOLDER`].
    pub root: PathBuf,
    /// Private, and thrown away.
    pub work: PathBuf,
    previous: Option<&'a Installed>,
}

impl Site<'_> {
    /// Whether resolving again gave what is cached, so that no script needs to run again.
    pub fn already_has(&self, fetched: &Installed) -> bool {
        self.previous.is_some_and(|old| {
            (&old.subject, &old.dependencies, &old.runtimes)
                == (&fetched.subject, &fetched.dependencies, &fetched.runtimes)
        })
    }
}

pub struct Built {
    /// Without the mount of the install itself, and with `package_folder` relative to it.
    pub installed: Installed,
    pub runtime: PathBuf,
    pub ran_scripts: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    folder: String,
    resolved_at: Timestamp,
    /// A digest of the mirror settings that it was fetched with.
    sources: String,
    runtime: PathBuf,
    runtime_stamp: String,
    scripts_ran_without_decoys: bool,
    /// A better runtime could not be had then. Earlier versions never tried to get one.
    #[serde(default = "yes")]
    lacked_a_download: bool,
    installed: Installed,
}

/// Returns the cached install of a pinned target, or has `build` make it. `build` returns None when the
/// site [already has](Site::already_has) it.
pub fn get_or_build(
    job: &Job,
    pinned: &Target,
    subject: &Subject,
    build: impl FnOnce(&Site) -> Result<Option<Built>, InstallError>,
) -> Result<Installed, InstallError> {
    let entry = entry_folder(job, pinned, subject);
    let sources = settings::fingerprint(pinned);
    let hold = prune::hold(&entry);
    let usable =
        || read(&entry).filter(|record| !job.manner.is_afresh && record.is_usable(job, &entry));
    if let Some(record) = usable().filter(|record| record.is_fresh(job, &sources)) {
        // A cache that cannot be written is still read.
        return Ok(record.open(&entry, hold.ok()));
    }
    let hold = Some(hold.map_err(InstallError::writing(&entry))?);
    let _lock = lock(job, &entry)?;
    let previous = usable();
    if let Some(record) = previous.as_ref().filter(|record| record.is_fresh(job, &sources)) {
        return Ok(record.clone().open(&entry, hold));
    }
    let renewed = prune::making_room(&entry, job.options.cache_bytes, || {
        sweep(&entry);
        renew(job, &entry, sources, previous.as_ref(), build)
    });
    match (renewed, previous) {
        (Ok(record), previous) => {
            let is_from_cache = previous.is_some_and(|previous| previous.folder == record.folder);
            Ok(Installed { is_from_cache, ..record.open(&entry, hold) })
        }
        (Err(InstallError::Machine { message, .. }), Some(record)) => {
            let day = date_of(&record.resolved_at.to_string()).unwrap_or_default();
            let mut installed = record.open(&entry, hold);
            installed.remarks.push(format!(
                "This is the install cached on {day}; it could not be renewed ({message})."
            ));
            Ok(installed)
        }
        (Err(error), _) => Err(error),
    }
}

fn entry_folder(job: &Job, pinned: &Target, subject: &Subject) -> PathBuf {
    let as_of = job.options.as_of.map(end_of_day);
    let (invocation, constraints) = (job.invocation, &job.options.constraints);
    let key = serde_json::json!([
        pinned.to_string(),
        invocation.with,
        invocation.python,
        as_of,
        constraints
    ]);
    let label: String = subject
        .target
        .chars()
        .take(100)
        .map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' })
        .collect();
    let name = format!("{label}-{}", &contents::sha256_hex(key.to_string().as_bytes())[..20]);
    entries(job).join(name)
}

pub fn entries(job: &Job) -> PathBuf {
    std::path::absolute(&job.options.cache)
        .unwrap_or_else(|_| job.options.cache.clone())
        .join(LAYOUT)
}

fn renew(
    job: &Job,
    entry: &Path,
    sources: String,
    previous: Option<&Record>,
    build: impl FnOnce(&Site) -> Result<Option<Built>, InstallError>,
) -> Result<Record, InstallError> {
    let temporary = tempfile::Builder::new()
        .prefix("partial-")
        .tempdir_in(entry)
        .map_err(InstallError::writing(entry))?;
    let (root, work) = (temporary.path().join("root"), temporary.path().join("work"));
    host::make_folder(&root)?;
    host::make_folder(&work)?;
    let site = Site { root, work, previous: previous.map(|record| &record.installed) };
    let record = match (build(&site)?, previous) {
        (Some(Built { installed, runtime, ran_scripts }), _) => {
            let folder = host::file_name(temporary.path()).replace("partial-", "install-");
            fs::rename(&site.root, entry.join(&folder)).map_err(InstallError::writing(entry))?;
            Record {
                folder,
                resolved_at: Timestamp::now(),
                sources,
                runtime_stamp: runtime::stamp(&runtime, installed.unmet_runtime.is_some()),
                runtime,
                scripts_ran_without_decoys: ran_scripts && !has_decoys(job),
                lacked_a_download: !job.remarks.borrow().is_empty(),
                installed,
            }
        }
        (None, Some(record)) => Record { resolved_at: Timestamp::now(), sources, ..record.clone() },
        (None, None) => return Err(InstallError::machine("the install made nothing")),
    };
    let draft = site.work.join(RECORD);
    host::write(
        &draft,
        serde_json::to_vec(&record).map_err(|error| InstallError::machine(error.to_string()))?,
    )?;
    fs::rename(draft, entry.join(RECORD)).map_err(InstallError::writing(entry))?;
    Ok(record)
}

fn yes() -> bool {
    true
}

fn has_decoys(job: &Job) -> bool {
    !job.options.scripts.files.is_empty()
}

fn read(entry: &Path) -> Option<Record> {
    serde_json::from_slice(&fs::read(entry.join(RECORD)).ok()?).ok()
}

pub fn lock(job: &Job, entry: &Path) -> Result<File, InstallError> {
    let file = File::create(entry.join(LOCK)).map_err(InstallError::writing(entry))?;
    let mut announced = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(InstallError::writing(entry)(error)),
            Err(TryLockError::WouldBlock) if job.deadline.left().is_zero() => {
                return Err(InstallError::machine(
                    job.deadline.missed("waiting for another run's install"),
                ));
            }
            Err(TryLockError::WouldBlock) => {
                if !std::mem::replace(&mut announced, true) {
                    (job.progress)("Waiting for another run that is installing it");
                }
                std::thread::sleep(Duration::from_millis(100));
            }
        }
    }
}

/// Removes the half-made installs of runs that were killed, whatever they were of.
pub fn sweep_interrupted(cache: &Path) {
    super::scratch::sweep(cache);
    for entry in host::children(&cache.join(LAYOUT)) {
        let mut partial = host::children(&entry);
        partial.retain(|path| host::file_name(path).starts_with("partial-"));
        let lock = partial.first().and_then(|_| File::open(entry.join(LOCK)).ok());
        if lock.as_ref().is_some_and(|lock| lock.try_lock().is_ok()) {
            partial.iter().for_each(|path| _ = fs::remove_dir_all(path));
        }
    }
}

/// Removes what killed runs left, and installs that were replaced long ago. Needs the lock.
fn sweep(entry: &Path) {
    let current = read(entry);
    for path in host::children(entry).into_iter().filter(|path| path.is_dir()) {
        let name = host::file_name(&path);
        let may_be_in_use = current.as_ref().is_some_and(|record| {
            name == record.folder || (name.starts_with("install-") && record.age() < GRACE_SECONDS)
        });
        if !may_be_in_use {
            let _ = fs::remove_dir_all(path);
        }
    }
}

impl Record {
    fn age(&self) -> i64 {
        Timestamp::now().as_second() - self.resolved_at.as_second()
    }

    fn is_usable(&self, job: &Job, entry: &Path) -> bool {
        entry.join(&self.folder).is_dir()
            && self.runtime_stamp
                == runtime::stamp(&self.runtime, self.installed.unmet_runtime.is_some())
            && !(self.scripts_ran_without_decoys && has_decoys(job))
            && !(self.installed.unmet_runtime.is_some()
                && self.lacked_a_download
                && job.manner.downloads)
    }

    fn is_fresh(&self, job: &Job, sources: &str) -> bool {
        let resolved_on = date_of(&self.resolved_at.to_string());
        let settled = job.options.as_of.is_some_and(|as_of| Some(as_of) < resolved_on);
        self.sources == sources && (settled || (0..FRESH_SECONDS).contains(&self.age()))
    }

    fn open(self, entry: &Path, hold: Option<prune::Hold>) -> Installed {
        let (source, mut installed) = (entry.join(self.folder), self.installed);
        // A fetched runtime is an entry too.
        let runtime = self.runtime.ancestors().find(|folder| folder.parent() == entry.parent());
        installed.holds =
            hold.into_iter().chain(runtime.and_then(|it| prune::hold(it).ok())).collect();
        installed.is_from_cache = true;
        installed.package_folder = installed.package_folder.map(|relative| source.join(relative));
        installed.code_folders.insert(0, SERVER_FOLDER.into());
        installed
            .mounts
            .insert(0, Mount { source, target: SERVER_FOLDER.into(), access: Access::Throwaway });
        installed
    }
}
