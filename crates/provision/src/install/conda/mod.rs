//! Programs from conda-forge, kept in the install cache: runtimes and services.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::json;

use super::job::Job;
use super::runtime::recent_python;
use super::uv::Uv;
use super::{InstallError, Scratch, cache, contents, host, once, prune, settings};

const LIBRARY: &str = "py-rattler==0.30.0";
const PROGRAMS: &str = "programs";
const DATA: &str = "data";

pub struct Wanted<'a> {
    /// For the user, such as `Node.js 22`.
    pub title: &'a str,
    /// The main one first.
    pub packages: &'a [&'a str],
    /// Where the programs will be run from, if not where they lie.
    pub prefix: Option<&'a str>,
    /// Anything else that the entry's contents depend on.
    pub recipe: &'a str,
}

#[derive(Debug, Clone)]
pub struct Fetched {
    entry: PathBuf,
    /// Of the main package.
    pub version: String,
    pub(super) hold: Option<prune::Hold>,
}

impl Fetched {
    pub fn programs(&self) -> PathBuf {
        self.entry.join(PROGRAMS)
    }

    /// For what is made with the programs, once.
    pub fn data(&self) -> PathBuf {
        self.entry.join(DATA)
    }
}

/// `finish` completes a new entry, which is trusted only if that succeeds.
pub(super) fn get_or_fetch(
    job: &Job,
    wanted: &Wanted,
    finish: impl FnOnce(&Fetched) -> Result<(), InstallError>,
) -> Result<Fetched, InstallError> {
    let name = wanted.packages[0].split(' ').next().unwrap_or_default();
    let key = contents::sha256_hex(
        json!([wanted.packages, wanted.prefix, wanted.recipe]).to_string().as_bytes(),
    );
    let entry = cache::entries(job).join(format!("conda-{name}-{}", &key[..20]));
    let mut fetched = Fetched { entry, version: String::new(), hold: None };
    let make =
        || fetch(job, wanted, &fetched).and_then(|versions| finish(&fetched).map(|()| versions));
    let (versions, hold) =
        once::get_or_make(job, (&fetched.entry, &[PROGRAMS, DATA]), wanted.title, make)?;
    let mut versions: BTreeMap<String, String> =
        serde_json::from_str(&versions).unwrap_or_default();
    let missing = || InstallError::machine(format!("{name} is not among what was fetched"));
    (fetched.version, fetched.hold) = (versions.remove(name).ok_or_else(missing)?, hold);
    Ok(fetched)
}

/// Gives the packages' versions as JSON.
fn fetch(job: &Job, wanted: &Wanted, into: &Fetched) -> Result<String, InstallError> {
    let scratch = Scratch::inside(&cache::entries(job).with_file_name(""))?;
    let work = scratch.path();
    let python = recent_python()?;
    let library = work.join("library");
    if let Some(why) = Uv::find(work, None, job.deadline)?
        .install(&[LIBRARY.to_owned()], &[], &python, &library)?
        .unresolved
    {
        return Err(InstallError::machine(format!(
            "{LIBRARY} cannot be installed: {}",
            why.cause()
        )));
    }
    let request = json!({
        "library": library.join(format!("lib/python3.{}/site-packages", python.version.minor())),
        "cache": work.join("packages"),
        "mirror": mirror(),
        "packages": wanted.packages,
        "folder": into.programs(),
        "prefix": wanted.prefix,
    });
    let mut command = host::command(&python.executable, work);
    command.args(["-I", "-c", include_str!("fetch.py"), &request.to_string()]).env("TMPDIR", work);
    command.envs(settings::certificate_file().map(|file| ("SSL_CERT_FILE", file)));
    let ran = host::run(&mut command, "the download", job.deadline)?;
    match ran.stdout.lines().last().filter(|line| line.ends_with('}')) {
        Some(versions) => Ok(versions.to_owned()),
        None if super::error::says_disk_is_full(&ran.stderr) => Err(InstallError::full_disk()),
        None => {
            let cause = ran.stderr.rsplit_once("Error: ").map_or(&*ran.stderr, |(_, cause)| cause);
            Err(InstallError::unreachable("conda-forge", cause))
        }
    }
}

/// The address that stands before a channel's name, where the user has set one for conda or mamba.
fn mirror() -> Option<String> {
    let from_file = |file: PathBuf| {
        let text = fs::read_to_string(file).ok()?;
        let value = text.lines().find_map(|line| line.strip_prefix("channel_alias:"))?;
        Some(value.split_whitespace().next()?.trim_matches(['"', '\'']).to_owned())
    };
    let in_home = [".mambarc", ".condarc"].map(|name| env::home_dir().map(|home| home.join(name)));
    let files = host::path_variable("CONDARC").into_iter().chain(in_home.into_iter().flatten());
    let mut files = files.chain([Path::new("/etc/conda/.condarc").to_owned()]);
    let named = ["CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS"]
        .into_iter()
        .find_map(|name| env::var(name).ok());
    named.or_else(|| files.find_map(from_file))
}
