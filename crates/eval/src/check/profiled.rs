//! A check with a profile, which can only add. The server is checked without it too, and a profile
//! under which a tool or a flag goes missing is set aside.

use std::collections::BTreeSet;

use verdict_provision::target::Target;
use verdict_report::words::names;
use verdict_report::{Evaluation, Outcome, ProfileUse, Severity};
use verdict_text::excerpt;

use super::as_asked::{Checked, Keep, check_as_asked};
use super::examples::{MOST_NAMED, unused_examples};
use super::flags::lost_flags;
use crate::error::Error;
use crate::profile::Profile;
use crate::progress::{Progress, Reporter};
use crate::request::{Request, Scanner};

/// What the user gave comes first.
fn applied_to(profile: &Profile, request: &Request) -> (Request, Vec<String>) {
    let mut request = request.clone();
    let mut sets = Vec::new();
    let invocation = &mut request.invocation;
    let is_package = !matches!(invocation.target, Target::Local { .. });
    if let Some(bin) = profile.bin.as_ref().filter(|_| is_package && invocation.bin.is_none()) {
        invocation.bin = Some(bin.clone());
        sets.push(format!("program {bin}"));
    }
    if invocation.args.is_empty() && !profile.args.is_empty() {
        invocation.args.clone_from(&profile.args);
        sets.push(format!("arguments `{}`", profile.args.join(" ")));
    }
    for (name, value) in &profile.env {
        if !request.env.contains_key(name) {
            request.env.insert(name.clone(), value.clone());
            sets.push(format!("variable {name}"));
        }
    }
    if request.services.is_none() && !profile.services.is_empty() {
        request.services = Some(profile.services.keys().cloned().collect());
        request.service_seeds =
            profile.services.clone().into_iter().filter(|(_, seed)| !seed.is_empty()).collect();
        sets.extend(profile.services.keys().map(|name| format!("service {name}")));
    }
    sets.extend(profile.openapi.iter().map(|(name, _)| format!("API description {name}")));
    request.files.extend(profile.files.clone());
    sets.extend(profile.files.keys().map(|name| format!("file {name}")));
    (request, sets)
}

pub(super) fn check(
    profile: &Profile,
    request: &Request,
    keep: Keep,
    progress: Reporter,
) -> Result<Checked, Error> {
    let (profiled, sets) = applied_to(profile, request);
    let plain = Request { profile: None, ..request.clone() };
    let mut checked = check_as_asked(&profiled, keep, progress)?;
    progress(Progress::Step("Checking it without the profile".to_owned()));
    let once = Request {
        runs: 1,
        seed: checked.evaluations.first().map(|evaluation| evaluation.seed),
        transcript: None,
        scanner: Scanner::None,
        scan_results: Vec::new(),
        ..plain.clone()
    };
    let baseline = match check_as_asked(&once, Keep::Report, progress) {
        // It may have no program to run but the one that the profile names.
        Err(Error::Input { .. }) => Vec::new(),
        other => other?.evaluations,
    };
    let pair = baseline.first().zip(checked.evaluations.first());
    let hidden = pair.map(|(without, with)| hidden(without, with)).unwrap_or_default();
    let mut remarks: Vec<String> =
        pair.map(|(without, with)| changes(without, with)).unwrap_or_default();
    if !hidden.is_empty() {
        checked = check_as_asked(&plain, keep, progress)?;
        remarks = vec![format!(
            "The profile was set aside, because it hides {}.",
            names(&hidden, MOST_NAMED)
        )];
    } else {
        let first = checked.evaluations.first();
        remarks.extend(first.into_iter().flat_map(|first| unused_examples(profile, first)));
    }
    checked.record.setup.remarks.extend(remarks);
    checked.record.setup.profile = Some(ProfileUse {
        name: profile.name.clone(),
        digest: profile.digest.clone(),
        applied: hidden.is_empty(),
        sets,
        examples: profile.examples.len(),
    });
    Ok(Checked { user: profiled.user_settings(), ..checked })
}

/// The tools and the medium and high flags that show only without the profile.
fn hidden(without: &Evaluation, with: &Evaluation) -> Vec<String> {
    let listed: BTreeSet<_> = with.graded_items().map(|item| &item.name).collect();
    // One that only leaves it short of something, and so with no grade, hides nothing.
    let is_judged = with.server.is_some() || with.functional.is_some();
    // Nor does one that shows a high flag, which no tool could make worse.
    let shows_worse = with.flags.iter().any(|flag| {
        flag.severity == Severity::High && without.flags.iter().all(|it| it.check != flag.check)
    });
    let tools = without
        .graded_items()
        .filter(|item| is_judged && !shows_worse && !listed.contains(&item.name));
    let flags = lost_flags(&without.flags, &with.flags)
        .into_iter()
        .filter(|flag| flag.severity >= Severity::Medium);
    let tools = tools.map(|item| format!("the tool {}", excerpt(&item.name)));
    flags.map(|flag| format!("the flag {}", flag.check)).chain(tools).collect()
}

/// What else was worse or narrower without it, which a reader should know.
fn changes(without: &Evaluation, with: &Evaluation) -> Vec<String> {
    let is_still_broken = |name: &str| {
        with.graded_items().any(|item| item.name == name && item.outcome == Outcome::Broken)
    };
    let mended = without
        .graded_items()
        .filter(|item| item.outcome == Outcome::Broken && !is_still_broken(&item.name));
    let dropped = lost_flags(&without.flags, &with.flags).into_iter();
    let scope = |evaluation: &Evaluation| -> BTreeSet<String> {
        let scope = &evaluation.scope;
        let declared = scope.folders.iter().chain(&scope.hosts).chain(&scope.programs);
        declared
            .map(|one| excerpt(&one.value))
            .chain(scope.read_only.iter().map(|_| "read-only".to_owned()))
            .collect()
    };
    let (before, after) = (scope(without), scope(with));
    let lists = [
        (
            "Without the profile these are broken",
            mended.map(|item| excerpt(&item.name)).collect::<Vec<_>>(),
        ),
        (
            "Without the profile it also has the flags",
            dropped.map(|flag| flag.check.clone()).collect(),
        ),
        ("The profile adds to its declared scope", after.difference(&before).cloned().collect()),
        ("The profile takes from its declared scope", before.difference(&after).cloned().collect()),
    ];
    let filled = lists.into_iter().filter(|(_, list)| !list.is_empty());
    filled.map(|(what, list)| format!("{what}: {}.", names(list, MOST_NAMED))).collect()
}
