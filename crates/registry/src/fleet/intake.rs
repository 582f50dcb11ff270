//! Takes in a worker's report. Only its evidence is believed; the score is computed here.

use uuid::Uuid;
use verdict_report::words::without_install_folders;
use verdict_report::{Evaluation, FORMAT, Functional, Reply, Report, SUITE, visible};

use super::live;
use super::queue::{abandon, open_claim};
use crate::context::Context;
use crate::model::json::{decode, encode};
use crate::model::limits;
use crate::model::queue::Trouble;
use crate::review::fix;
use crate::review::settle::settle;
use crate::store::queue::Claim;
use crate::{Error, Result, Target, store};

/// Stands for the version of a remote server that states none.
const UNVERSIONED: &str = "unversioned";

/// Stores the result of a claim, and holds or publishes its version, in one transaction.
pub async fn complete(cx: &Context, id: Uuid, lease: &str, mut report: Report) -> Result<()> {
    let (tx, Claim { launch, .. }) = open_claim(cx, id, lease).await?;
    drop(tx);
    if launch.needs_secrets() {
        report =
            decode(live::without_secrets(cx, launch.target.entry_id(), encode(&report)?).await?)?;
    }
    report.evaluations.iter_mut().for_each(hide_workers_folders);
    let mut report = rescored(report)?;
    if let Some(cause) = live::shortfall(&report).filter(|_| launch.is_live()) {
        return abandon(cx, id, lease, &Trouble::Lasting(cause)).await;
    }
    let whole = encode(&report)?;
    report.evaluations.iter_mut().for_each(strip_to_summary);
    report.setup.dependencies.clear();

    let (mut tx, claim) = open_claim(cx, id, lease).await?;
    let version = version_tested(&report, &launch.target)?;
    store::evaluations::finish(&mut tx, id, &version, &report, whole).await?;

    let mut case =
        store::cases::load_or_create(&mut tx, launch.target.entry_id(), &version).await?;
    let assessment = settle(&mut tx, &mut case).await?;
    if !launch.is_live() {
        live::follow_plain_run(&mut tx, &case, &assessment, claim.fixes.as_deref()).await?;
    }
    if let Some(flawed) = claim.fixes
        && let Some(mut flawed) = fix::verify(&mut tx, &flawed, &case, &assessment).await?
    {
        settle(&mut tx, &mut flawed).await?;
    }
    cx.commit(tx).await
}

fn rescored(report: Report) -> Result<Report> {
    let refuse = |why: &str| Err(Error::Invalid(format!("the report is refused: {why}")));
    let [evaluation] = report.evaluations.as_slice() else {
        return refuse("it must hold exactly one evaluation");
    };
    if report.format != FORMAT {
        return refuse("its format is not known");
    }
    if evaluation.suite > SUITE {
        return refuse("its suite is later than this registry knows");
    }
    if evaluation.reliability.is_some_and(|share| !(0.0..=100.0).contains(&share))
        || evaluation.latency_ms.is_some_and(|ms| !(0.0..f64::INFINITY).contains(&ms))
    {
        return refuse("its reliability or latency is impossible");
    }
    if evaluation.flags.iter().any(|flag| flag.resolved) {
        return refuse("only a ruling resolves a flag");
    }
    if evaluation.functional.is_some() && evaluation.functional != functional_shown(evaluation) {
        return refuse("its functional result does not follow from its tools' outcomes");
    }
    let Report { subject, setup, evaluations, created_at, generator, .. } = report;
    Ok(Report { generator, ..Report::new(subject, setup, evaluations, created_at) })
}

fn functional_shown(evaluation: &Evaluation) -> Option<Functional> {
    match &evaluation.obstacle {
        Some(obstacle) if obstacle.kind.is_servers_fault() => Some(Functional::Fail),
        _ => evaluation.functional_of_items(),
    }
}

fn version_tested(report: &Report, asked: &Target) -> Result<String> {
    let subject = &report.subject;
    let tested: Target = subject.target.parse()?;
    let stated = subject.version.as_deref().map(str::trim).filter(|version| !version.is_empty());
    let version = match (asked, stated) {
        (Target::Remote { .. }, _) => visible(stated.unwrap_or(UNVERSIONED), limits::NAME_CHARS),
        (_, Some(version)) => asked.at(version).map(|_| version.to_owned())?,
        (_, None) => {
            return Err(Error::Invalid(format!("no version was tested: {}", report.reason)));
        }
    };
    let pin_differs =
        asked.version().and_then(|pin| asked.compare(pin, &version)).is_some_and(|o| o.is_ne());
    if tested.locator() != asked.locator() || pin_differs {
        return Err(Error::Invalid(format!("the report is of {tested}, not of {asked}")));
    }
    Ok(version)
}

fn hide_workers_folders(evaluation: &mut Evaluation) {
    let at_start =
        evaluation.obstacle.iter_mut().flat_map(|o| o.output.iter_mut().chain([&mut o.message]));
    let in_calls = evaluation.calls.iter_mut().filter_map(|call| match &mut call.reply {
        Reply::Closed { stderr, .. } => Some(stderr),
        _ => None,
    });
    at_start.chain(in_calls).for_each(|printed| *printed = without_install_folders(printed));
}

fn strip_to_summary(evaluation: &mut Evaluation) {
    evaluation.calls.clear();
    evaluation.observed_at_install.clear();
    evaluation.observed_at_start.clear();
    let items = [&mut evaluation.tools, &mut evaluation.resources, &mut evaluation.prompts];
    for item in items.into_iter().flatten() {
        item.definition.take();
        item.times_ms.clear();
    }
}
