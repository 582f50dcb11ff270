//! What anyone may read. An entry that is held, being evaluated or unknown gives the same error.

use uuid::Uuid;
use verdict_report::Report;

use super::community::add_community;
use super::listing::versions_newest_first;
use crate::context::Context;
use crate::model::assessment::combine;
use crate::model::json::decode;
use crate::model::wire::{Details, Entry, History, Log, Release, Score};
use crate::{Error, Result, store};

fn unpublished() -> Error {
    Error::NotFound("nothing is published under that id or version".to_owned())
}

pub async fn entry(cx: &Context, id: Uuid) -> Result<Entry> {
    let mut entry = store::published::entry(cx.db(), id).await?.ok_or_else(unpublished)?;
    add_community(cx, entry.score.iter_mut().collect()).await?;
    Ok(entry)
}

/// The entry with one version in full: the newest, unless another is named.
pub async fn details(cx: &Context, id: Uuid, version: Option<&str>) -> Result<Details> {
    let Details { mut entry, mut release } = measured_details(cx, id, version).await?;
    add_community(cx, entry.score.iter_mut().chain(&mut release.score).collect()).await?;
    Ok(Details { entry, release })
}

/// The same as the evidence alone gives it, whatever builders say.
pub(crate) async fn measured_details(
    cx: &Context,
    id: Uuid,
    version: Option<&str>,
) -> Result<Details> {
    store::published::details(cx.db(), id, version).await?.ok_or_else(unpublished)
}

pub async fn score(cx: &Context, id: Uuid, version: Option<&str>) -> Result<Score> {
    let (score, reason) = match version {
        None => entry(cx, id).await.map(|entry| (entry.score, entry.reason))?,
        Some(_) => details(cx, id, version).await.map(|d| (d.release.score, d.release.reason))?,
    };
    score.ok_or(Error::Ungraded(reason))
}

/// The whole evidence behind a published version, with its rulings applied. Scoring it gives
/// the published score, less what builders' ratings do to confidence.
pub async fn report(cx: &Context, release: &Release) -> Result<Report> {
    let mut reports = Vec::new();
    for run in release.counted() {
        reports.push(decode(published_evidence(cx, run.evaluation_id).await?.2)?);
    }
    let report = combine(reports, &release.rulings);
    Ok(if release.evaluations.is_empty() {
        Report { reason: release.reason.clone(), ..report }
    } else {
        report
    })
}

/// One whole evaluation, with the published rulings applied.
pub async fn evaluation(cx: &Context, id: Uuid) -> Result<Report> {
    let (entry, version, report) = published_evidence(cx, id).await?;
    let release = details(cx, entry, Some(&version)).await?.release;
    Ok(combine(vec![decode(report)?], &release.rulings))
}

pub async fn history(cx: &Context, id: Uuid) -> Result<History> {
    let target = entry(cx, id).await?.locator.parse()?;
    let mut db = cx.store().snapshot().await?;

    Ok(History {
        changes: store::published::changes(&mut *db, id).await?,
        versions: versions_newest_first(&mut db, &target, id).await?,
    })
}

pub async fn log(cx: &Context, id: Uuid) -> Result<Log> {
    entry(cx, id).await?;

    Ok(Log { acts: store::published::acts(cx.db(), id).await? })
}

/// Its entry, its version, and its report as it was stored.
pub(crate) async fn published_evidence(cx: &Context, id: Uuid) -> Result<(Uuid, String, String)> {
    store::published::evidence(cx.db(), id).await?.ok_or_else(unpublished)
}
