//! Finished evaluations and their evidence.

use jiff::Timestamp;
use sqlx::{AnyConnection, AnyExecutor};
use uuid::Uuid;
use verdict_report::Report;

use super::Tx;
use crate::model::assessment::{Assessment, StoredRun};
use crate::model::case::Case;
use crate::model::clock::from_stored;
use crate::model::json::{decode, decode_id, encode};
use crate::{Error, Launch, Result};

/// Ends a claim with its result. `whole` is the report as JSON, and `summary` is without its calls.
pub async fn finish(
    tx: &mut Tx,
    id: Uuid,
    version: &str,
    summary: &Report,
    whole: String,
) -> Result<()> {
    let finish = sql!(
        "UPDATE evaluations SET state = 'done', available_at = NULL, lease = NULL,
         trouble = NULL, version = $2, finished_at = $3, summary = $4 WHERE id = $1",
        id.to_string(),
        version,
        tx.now_ms(),
        encode(summary)?
    );
    finish.execute(tx.db()).await?;
    sql!("INSERT INTO evidence (evaluation_id, report) VALUES ($1, $2)", id.to_string(), whole)
        .execute(tx.db())
        .await?;
    Ok(())
}

pub async fn assess(db: impl AnyExecutor<'_>, case: &Case) -> Result<Assessment> {
    let rows = rows!(
        (String, String, i64, String, Option<String>),
        "SELECT id, launch, finished_at, summary, void_reason FROM evaluations
         WHERE entry_id = $1 AND version = $2 ORDER BY finished_at, seq",
        case.entry.to_string(),
        &case.version
    );
    let read = |(id, launch, finished_at, summary, voided): (String, String, _, String, _)| {
        let (id, launch, summary) = (decode_id(&id)?, decode(launch)?, decode(summary)?);
        Ok(StoredRun { id, launch, finished_at: from_stored(finished_at), summary, voided })
    };
    Assessment::new(case, rows.fetch_all(db).await?.into_iter().map(read).collect::<Result<_>>()?)
}

/// The report with every call in it.
pub async fn whole_report(db: &mut AnyConnection, assessment: &Assessment) -> Result<Report> {
    let mut reports = Vec::new();
    for id in assessment.counted().map(|id| id.to_string()).collect::<Vec<_>>() {
        let report = column!(String, "SELECT report FROM evidence WHERE evaluation_id = $1", id);
        reports.push(decode(report.fetch_one(&mut *db).await?)?);
    }
    Ok(assessment.with_calls(reports))
}

/// The entry and the version that a finished evaluation is of.
pub async fn subject(db: impl AnyExecutor<'_>, id: Uuid) -> Result<(Uuid, String)> {
    let row = rows!(
        (String, String),
        "SELECT entry_id, version FROM evaluations WHERE id = $1 AND state = 'done'",
        id.to_string()
    );
    let (entry, version) =
        row.fetch_optional(db).await?.ok_or(Error::no_such("finished evaluation"))?;
    Ok((decode_id(&entry)?, version))
}

pub async fn void(tx: &mut Tx, id: Uuid, reason: &str) -> Result<()> {
    let void = sql!(
        "UPDATE evaluations SET void_reason = $2 WHERE id = $1 AND void_reason IS NULL",
        id.to_string(),
        reason
    );
    match void.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::conflict("this evaluation is void already")),
        _ => Ok(()),
    }
}

/// How each of an entry's evaluations was started, and the version that it tested, oldest first.
pub async fn launches(
    db: impl AnyExecutor<'_>,
    entry: Uuid,
) -> Result<Vec<(Launch, Option<String>)>> {
    let rows = rows!(
        (String, Option<String>),
        "SELECT launch, version FROM evaluations WHERE entry_id = $1 ORDER BY seq",
        entry.to_string()
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    rows.map(|(launch, version)| Ok((decode(launch)?, version))).collect()
}

/// How and when the latest that counts was run. `None` while the version is with a reviewer.
pub async fn last_run(
    db: impl AnyExecutor<'_>,
    entry: Uuid,
    version: &str,
) -> Result<Option<(Launch, Timestamp)>> {
    // `+ 0` keeps the planner off the index that begins with `withheld`.
    let run = rows!(
        (String, i64),
        "SELECT e.launch, e.finished_at FROM evaluations e
         JOIN versions v ON v.entry_id = e.entry_id AND v.version = e.version
         WHERE e.entry_id = $1 AND e.version = $2 AND e.void_reason IS NULL AND v.withheld + 0 = 0
         ORDER BY e.seq DESC LIMIT 1",
        entry.to_string(),
        version
    );
    let run = run.fetch_optional(db).await?;
    run.map(|(launch, at)| Ok((decode(launch)?, from_stored(at)))).transpose()
}

/// The earlier versions that this one was tested as the fix of.
pub async fn claimed_to_fix(db: impl AnyExecutor<'_>, case: &Case) -> Result<Vec<String>> {
    let versions = column!(
        String,
        "SELECT DISTINCT fixes FROM evaluations WHERE entry_id = $1 AND version = $2 AND fixes <> $2",
        case.entry.to_string(),
        &case.version
    );
    Ok(versions.fetch_all(db).await?)
}
