//! Making a report's calls again, on the versions that it recorded.
//!
//! A report may come from anyone. It chooses a package and what to send to it in the sandbox, and never a
//! file of the user's, a variable of the user's or a host.

mod calls;
mod compare;
mod result;

use std::collections::BTreeMap;
use std::path::PathBuf;

use verdict_judge::startup::Diagnosis;
use verdict_provision::install::{self, InstallError, Installed};
use verdict_provision::launch::{Launch, refusal_of_file};
use verdict_provision::secrets::Scrubber;
use verdict_provision::target::{Invocation, Target};
use verdict_report::{Evaluation, FORMAT, Obstacle, Report, SECRET};
use verdict_text::{excerpt, pattern};

use self::result::refusal;
pub use self::result::{Difference, Replay};
use crate::equipped::Equipped;
use crate::error::{Error, Halt};
use crate::limits::Limits;
use crate::progress::{Progress, Reporter};
use crate::request::{Request, refuse_bad_hosts};
use crate::session::Context;

/// What the user allows and adds. None of it is taken from the report.
#[derive(Debug, Clone, Default)]
pub struct ReplayOptions {
    /// Where to run the local command that a report names. Without it such a report is refused.
    pub local_folder: Option<PathBuf>,
    /// In place of the recorded arguments, which may lack a secret.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub mounts: Vec<PathBuf>,
    pub allow_hosts: Vec<String>,
    pub allow_writes: bool,
    pub limits: Limits,
}

pub fn replay(
    report: &Report,
    options: &ReplayOptions,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Replay, Error> {
    refuse_bad_hosts(&options.allow_hosts)?;
    let recorded = report.evaluations.first().filter(|_| report.format == FORMAT);
    let recorded = recorded.ok_or_else(|| {
        refusal(
            "this is not a report with an evaluation",
            "give a report from `check --format json`",
        )
    })?;
    let mut replay = Replay { target: report.subject.target.clone(), ..Replay::default() };
    let request = request(report, options, &mut replay.warnings)?;
    let step = |step: &str| progress(Progress::Step(step.to_owned()));
    let stopped = match reinstall(report, &request, progress)
        .and_then(|it| Equipped::of(it, &request, &step))
    {
        Ok(equipped) => {
            replay.warnings.extend(compare::installs(report, &equipped.installed));
            run(&request, &equipped, recorded, progress, &mut replay)?
        }
        Err(InstallError::Obstacle { obstacle, .. }) => Some(obstacle),
        Err(error) => return Err(error.into()),
    };
    replay.differences.splice(..0, compare::starts(recorded, stopped.as_ref()));
    replay.same = !replay.differences.iter().any(|difference| difference.outcome);
    let scrubber = Scrubber::of(&request.user_settings());
    for difference in &mut replay.differences {
        difference.now = scrubber.text(&difference.now);
        // Only now, since a secret that was cut in two might not be found.
        compare::shorten(difference);
    }
    Ok(replay)
}

fn request(
    report: &Report,
    options: &ReplayOptions,
    warnings: &mut Vec<String>,
) -> Result<Request, Error> {
    const DAMAGED: &str = "the report is damaged, or was not made by `check`";
    let (setup, target) = (&report.setup, &report.subject.target);
    let launch = &setup.launch;
    let folder = options.local_folder.clone().unwrap_or_default();
    let mut invocation = Invocation::parse(Some(target), &[], &folder)
        .map_err(|error| refusal(format!("the report's target: {error}"), DAMAGED))?;
    let is_package = matches!(invocation.target, Target::Npm { .. } | Target::Pypi { .. });
    if is_package && invocation.manifest.is_none() {
        invocation.bin = Some(launch.bin.clone()).filter(|bin| !bin.is_empty());
        invocation.with.clone_from(&setup.beside);
    } else if !matches!(invocation.target, Target::Local { .. }) {
        return Err(refusal(
            "only a package or a local command can be replayed",
            "run `check` again",
        ));
    } else if options.local_folder.is_none() {
        return Err(refusal(
            format!(
                "the report names a local command, which would see this folder and the files that it names: {target}"
            ),
            "if you trust that command, add --local",
        ));
    }
    invocation.args.clone_from(if options.args.is_empty() { &launch.args } else { &options.args });

    let mut request = Request::new(invocation);
    request.env = launch.env.clone().into_iter().chain(options.env.clone()).collect();
    let is_unusable = |(name, value): (&String, &String)| {
        name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')
    };
    if request.env.iter().any(is_unusable)
        || request.invocation.args.iter().any(|word| word.contains('\0'))
    {
        return Err(refusal("the report holds a setting that no program can be given", DAMAGED));
    }
    for (name, text) in &launch.files {
        if let Some(cause) = refusal_of_file(name, &request.files) {
            return Err(refusal(format!("the report's files: {cause}"), DAMAGED));
        }
        request.files.insert(name.clone(), text.clone());
    }
    let withheld = request.env.iter().filter(|(_, value)| value.contains(SECRET));
    warnings.extend(withheld.map(|(name, _)| {
        format!("The report does not hold {0}; give it with --env {0}.", excerpt(name))
    }));
    if request.invocation.args.iter().chain([target]).any(|word| word.contains(SECRET)) {
        warnings.push(
            "The report does not hold a secret argument; give a package's arguments after `--`."
                .to_owned(),
        );
    }
    let closed = setup.allowed_hosts.iter().filter(|host| !options.allow_hosts.contains(host));
    warnings.extend(closed.map(|host| {
        format!("It could reach {} then, and cannot without --allow-host.", excerpt(host))
    }));
    Ok(Request {
        as_of: setup.as_of.as_ref().and_then(|date| date.parse().ok()),
        constraints: setup
            .constraints
            .iter()
            .filter(|bound| is_plain_bound(bound))
            .cloned()
            .collect(),
        services: Some(setup.services.keys().cloned().collect()),
        service_seeds: setup.service_seeds.clone(),
        mounts: options.mounts.clone(),
        allow_hosts: options.allow_hosts.clone(),
        allow_writes: options.allow_writes,
        limits: options.limits,
        ..request
    })
}

/// A name and versions, and so no URL, path or option for the installer.
fn is_plain_bound(bound: &str) -> bool {
    pattern!(r"^(?:@[A-Za-z0-9_.-]+/)?[A-Za-z0-9][A-Za-z0-9_.-]*(?:@[0-9^~<>=]|[<>=!~]{1,2}[0-9])[A-Za-z0-9.+!*,<>=-]*$").is_match(bound)
        && !pattern!(r"(?i-u)\.(?:tgz|tar|gz|whl|zip)$").is_match(bound)
}

/// The usual install where that has the recorded versions, since it is likely to be cached.
fn reinstall(
    report: &Report,
    request: &Request,
    progress: Reporter,
) -> Result<Installed, InstallError> {
    let options = request.install_options()?;
    let step = |step: &str| progress(Progress::Step(step.to_owned()));
    let pins = &report.setup.dependencies;
    match install::install_in(request.manner(), &request.invocation, &options, &step) {
        Ok(usual) if usual.dependencies == *pins || usual.dependencies.is_empty() => Ok(usual),
        usual if pins.is_empty() => usual,
        _ => {
            let constraints = pins.iter().filter(|pin| is_plain_bound(pin)).cloned().collect();
            install::install_in(
                request.manner(),
                &request.invocation,
                &install::Options { constraints, ..options },
                &step,
            )
        }
    }
}

/// Returns what kept the server from starting.
fn run(
    request: &Request,
    equipped: &Equipped,
    recorded: &Evaluation,
    progress: Reporter,
    replay: &mut Replay,
) -> Result<Option<Obstacle>, Error> {
    let user = request.user_settings();
    let launch = Launch::as_given(&user, &equipped.installed)?.pointed_at(&equipped.provided, "");
    let context =
        Context::new(equipped.world(&user, &launch).seeded(recorded.seed), request.limits, None);
    let context = context.opening_with(
        recorded.opening_calls.iter().filter(|_| !user.holds_back_writes()).cloned().collect(),
    );
    match calls::play(&context, recorded, progress, replay) {
        Ok(()) => Ok(None),
        Err(Halt::Stopped(stop)) => {
            Ok(Some(Diagnosis::of(&context.recorder.run().conditions, &stop).obstacle))
        }
        Err(Halt::Ours(error)) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::is_plain_bound;

    #[test]
    fn a_reports_versions_cannot_name_a_place_to_fetch_from() {
        for bound in ["mcp<2", "a_b==1.0.post1", "@s/a@1.2.3-rc.1", "zod@^3"] {
            assert!(is_plain_bound(bound), "{bound}");
        }
        for bound in [
            "a @ https://b.invalid/a.whl",
            "a@file:/b",
            "a@b/c",
            "a@1.tgz",
            "--index-url=x",
            "a==1\n-e .",
        ] {
            assert!(!is_plain_bound(bound), "{bound}");
        }
    }
}
