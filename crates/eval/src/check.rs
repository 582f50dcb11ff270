//! The whole of a check: install, evaluate as often as asked, and report.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use verdict_client::Transcript;
use verdict_report::{Report, Setup, visible};
use verdict_sandbox::parse_relay_host;

use crate::error::Error;
use crate::evaluate::{evaluate, stopped_by};
use crate::install::{self, InstallError};
use crate::launch::{Launch, Search};
use crate::limits::Limits;
use crate::profile::Profile;
use crate::rig::Rig;
use crate::scanners::{Scanner, Scanners};
use crate::scene::Scene;
use crate::secrets;
use crate::target::Invocation;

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
    pub profile: Option<Profile>,
    pub runs: u32,
    pub seed: Option<u64>,
    pub allow_hosts: Vec<String>,
    /// Call tools that are not marked read-only even though a real service can be reached.
    pub allow_writes: bool,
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
            profile: None,
            runs: 1,
            seed: None,
            allow_hosts: Vec::new(),
            allow_writes: false,
            limits: Limits::default(),
            transcript: None,
            scanner: Scanner::default(),
            scan_results: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Step(String),
    /// `name` is the server's own text.
    Items {
        step: &'static str,
        done: usize,
        total: usize,
        name: String,
    },
}

pub(crate) type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);

pub fn check(request: &Request, progress: &(dyn Fn(Progress) + Sync)) -> Result<Report, Error> {
    let declared = request.invocation.manifest.as_ref().and_then(|manifest| manifest.endpoint());
    let request = &Request { endpoint: request.endpoint.clone().or(declared), ..request.clone() };
    match &request.profile {
        Some(profile) => profile.check(request, progress),
        None => check_as_asked(request, progress),
    }
}

pub(crate) fn check_as_asked(request: &Request, progress: Reporter) -> Result<Report, Error> {
    refuse_bad_hosts(&request.allow_hosts)?;
    let mut scanners = Scanners::prepare(request)?;
    let transcript = request.transcript.as_deref().map(open_transcript).transpose()?;
    let transcript = transcript.map(|raw| raw.hiding(secrets::transcript_forms(request)));
    let first_seed =
        request.seed.unwrap_or_else(|| Timestamp::now().subsec_nanosecond().unsigned_abs().into());
    let mut setup = Setup {
        as_of: request.as_of.map(|date| date.to_string()),
        constraints: request.constraints.clone(),
        beside: request.invocation.with.clone(),
        allowed_hosts: request.allow_hosts.clone(),
        ..Setup::default()
    };
    let options = install_options(request)?;
    let installed = match install::install(&request.invocation, &options, &|step| {
        progress(Progress::Step(step.to_owned()))
    }) {
        Err(InstallError::Obstacle { subject, obstacle }) => {
            let mut evaluation = stopped_by(obstacle, first_seed);
            scanners.add_to(&mut evaluation, &subject.name, progress);
            setup.launch = Launch::as_asked(request);
            let report = Report::new(*subject, setup, vec![evaluation], Timestamp::now());
            return Ok(secrets::scrubbed(report, request));
        }
        other => other?,
    };

    let run_once = |launch: &Launch, run: u32| {
        if request.runs > 1 {
            progress(Progress::Step(format!("Run {} of {}", run + 1, request.runs)));
        }
        let scene = Scene::new(request, &installed);
        let rig = Rig::new(request, &installed, launch, &scene, transcript.clone());
        let clues = rig.clues.clone();
        let evaluation = evaluate(rig, first_seed.wrapping_add(run.into()), progress)?;
        Ok((evaluation, clues.take()))
    };
    let search = Search::new(request, &installed, progress)?;
    let (launch, first) = search.run(&options, &|launch| run_once(launch, 0))?;
    let mut evaluations = vec![first];
    for run in (1..request.runs).take_while(|_| !launch.is_beyond_guessing) {
        evaluations.push(run_once(&launch, run)?.0);
    }
    for evaluation in &mut evaluations {
        scanners.add_to(evaluation, &installed.subject.name, progress);
    }
    if let Some(Err(error)) = transcript.map(|transcript| transcript.check()) {
        return Err(Error::Machine {
            message: format!("could not write the transcript: {error}"),
            hint: None,
        });
    }

    setup.launch = launch.described();
    setup.dependencies = installed.dependencies;
    setup.runtimes = installed.runtimes;
    setup.remarks = installed.remarks;
    let report = Report::new(installed.subject, setup, evaluations, Timestamp::now());
    Ok(secrets::scrubbed(report, request))
}

pub(crate) fn install_options(request: &Request) -> Result<install::Options, Error> {
    Ok(install::Options {
        cache: install::default_cache()?,
        cache_bytes: request.limits.cache_bytes,
        as_of: request.as_of,
        constraints: request.constraints.clone(),
        sandbox_limits: request.limits.sandbox(),
        timeout: request.limits.install,
        scripts: Scene::for_install_scripts(),
    })
}

fn refuse_bad_hosts(hosts: &[String]) -> Result<(), Error> {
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

fn open_transcript(path: &Path) -> Result<Transcript, Error> {
    let file = File::create(path).map_err(|error| Error::Input {
        message: format!("cannot write the transcript to {}: {error}", path.display()),
        hint: None,
    })?;
    Ok(Transcript::to(Box::new(file)))
}

impl From<InstallError> for Error {
    fn from(error: InstallError) -> Self {
        let (message, hint) = (error.to_string(), error.hint().map(str::to_owned));
        match error {
            InstallError::Input { .. } => Self::Input { message, hint },
            _ => Self::Machine { message, hint },
        }
    }
}
