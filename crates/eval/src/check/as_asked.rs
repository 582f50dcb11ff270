//! A check with exactly the settings of its request.

use super::late_tools;
use std::fs::File;
use std::path::Path;

use jiff::Timestamp;
use verdict_client::Transcript;
use verdict_judge::startup::is_beyond_guessing;
use verdict_provision::launch::Launch;
use verdict_provision::secrets;
use verdict_provision::settings::UserSettings;
use verdict_record::{FORMAT, Record, Run, Stop};
use verdict_report::{Evaluation, Setup};

use super::control::Trial;
use super::first::First;
use crate::discovery::Search;
use crate::equipped::Equipped;
use crate::error::Error;
use crate::pipeline::{self, Tested};
use crate::progress::{Progress, Reporter};
use crate::request::{Request, refuse_bad_hosts};
use crate::scanners::Scanners;
use crate::session::Context;

/// A run's record is large, so it is kept only when it was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Report,
    Record,
}

/// It may still hold the user's secrets.
pub(super) struct Checked {
    pub record: Record,
    pub evaluations: Vec<Evaluation>,
    pub user: UserSettings,
}

pub(super) fn check_as_asked(
    request: &Request,
    keep: Keep,
    progress: Reporter,
) -> Result<Checked, Error> {
    refuse_bad_hosts(&request.allow_hosts)?;
    let user = request.user_settings();
    let mut scanners = Scanners::prepare(request)?;
    let transcript = request.transcript.as_deref().map(open_transcript).transpose()?;
    let transcript = transcript.map(|raw| raw.hiding(secrets::transcript_forms(&user)));
    let first_seed =
        request.seed.unwrap_or_else(|| Timestamp::now().subsec_nanosecond().unsigned_abs().into());
    let mut setup = Setup {
        as_of: request.as_of.map(|date| date.to_string()),
        constraints: request.constraints.clone(),
        beside: request.invocation.with.clone(),
        allowed_hosts: request.allow_hosts.clone(),
        ..Setup::default()
    };
    let (mut runs, mut evaluations) = (Vec::new(), Vec::new());
    let mut add = |Tested { mut run, mut evaluation }: Tested, package: &str| {
        run.scans = scanners.scan(&evaluation, package, progress);
        verdict_judge::add_scans(&mut evaluation, &run.scans);
        evaluations.push(evaluation);
        runs.extend((keep == Keep::Record).then_some(run));
    };
    let step = |step: &str| progress(Progress::Step(step.to_owned()));
    let run_once = |equipped: &Equipped, decoys, launch: &Launch, run: u32| {
        if request.runs > 1 {
            step(&format!("Run {} of {}", run + 1, request.runs));
        }
        let seed = first_seed.wrapping_add(run.into());
        let context = || {
            Context::new(
                equipped.world(&user, launch).among(decoys).seeded(seed),
                request.limits,
                transcript.clone(),
            )
        };
        late_tools::evaluate(&context, request, seed, progress)
    };
    let evaluate =
        &|equipped: &Equipped, decoys, launch: &Launch| run_once(equipped, decoys, launch, 0);
    let subject = match (First { request, user: &user, evaluate, progress }).trial()? {
        Err((subject, obstacle)) => {
            let stop = Some(Stop::NotInstalled(obstacle));
            let skipped = pipeline::all_skipped("it could not be installed");
            add(
                Tested::of(Run { seed: first_seed, stop, skipped, ..Run::default() }),
                &subject.name,
            );
            setup.launch = Launch::as_asked(&user);
            *subject
        }
        Ok(Trial { equipped, decoys, found }) => {
            let (launch, first) =
                Search::new(request, &user, &equipped, progress)?.conclude(found)?;
            let more = if is_beyond_guessing(&first.run) { 0..0 } else { 1..request.runs };
            add(first, &equipped.installed.subject.name);
            for run in more {
                add(run_once(&equipped, decoys, &launch, run)?, &equipped.installed.subject.name);
            }
            let Equipped { installed, provided } = equipped;
            setup.launch = launch.described();
            setup.dependencies = installed.dependencies;
            setup.runtimes = installed.runtimes;
            setup.services = provided.versions;
            setup.service_seeds.clone_from(&request.service_seeds);
            setup.remarks = [installed.remarks, provided.apis.remarks()].concat();
            installed.subject
        }
    };
    if let Some(Err(error)) = transcript.map(|transcript| transcript.check()) {
        let message = format!("could not write the transcript: {error}");
        return Err(Error::Machine { message, hint: None });
    }
    let record =
        Record { format: FORMAT.to_owned(), created_at: Timestamp::now(), subject, setup, runs };
    Ok(Checked { record, evaluations, user })
}

fn open_transcript(path: &Path) -> Result<Transcript, Error> {
    let file = File::create(path).map_err(|error| Error::Input {
        message: format!("cannot write the transcript to {}: {error}", path.display()),
        hint: None,
    })?;
    Ok(Transcript::to(Box::new(file)))
}
