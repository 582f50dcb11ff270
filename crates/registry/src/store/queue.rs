//! Evaluations as jobs: waiting, running or given up.

use jiff::{SignedDuration, Timestamp};
use sqlx::AnyExecutor;
use uuid::Uuid;
use verdict_report::visible;

use super::Tx;
use crate::model::case::Case;
use crate::model::json::{decode, decode_id, encode};
use crate::model::queue::{GivenUp, Job, Pending};
use crate::model::{limits, token};
use crate::{Error, Launch, Result};

type PendingRow = (String, String, String, i64, Option<String>);

pub struct Claim {
    pub launch: Launch,
    /// The version whose flags it may show to be fixed.
    pub fixes: Option<String>,
    pub attempts: i64,
}

/// The evaluation that has waited longest.
pub async fn next(db: impl AnyExecutor<'_>, now: Timestamp) -> Result<Option<Uuid>> {
    let next = column!(
        String,
        "SELECT id FROM evaluations WHERE available_at <= $1 ORDER BY available_at, seq LIMIT 1",
        now.as_millisecond()
    );
    next.fetch_optional(db).await?.as_deref().map(decode_id).transpose()
}

/// Its launch and its attempts so far, if a worker may take it now.
pub async fn available(tx: &mut Tx, id: Uuid) -> Result<Option<(Launch, i64)>> {
    let row = rows!(
        (String, i64),
        "SELECT launch, attempts FROM evaluations WHERE id = $1 AND available_at <= $2",
        id.to_string(),
        tx.now_ms()
    );
    let row = row.fetch_optional(tx.db()).await?;
    row.map(|(launch, attempts)| Ok((decode(launch)?, attempts))).transpose()
}

pub async fn take(
    tx: &mut Tx,
    job: &Job,
    lease: SignedDuration,
    worker: Option<&str>,
) -> Result<()> {
    let take = sql!(
        "UPDATE evaluations SET state = 'running', attempts = attempts + 1, lease = $2,
         available_at = $3, worker = $4, launch = $5 WHERE id = $1",
        job.id.to_string(),
        token::hash(&job.lease),
        (tx.now + lease).as_millisecond(),
        worker.map(str::to_owned),
        encode(&job.launch)?
    );
    take.execute(tx.db()).await?;
    Ok(())
}

/// `None` unless that lease still holds it.
pub async fn claim(tx: &mut Tx, id: Uuid, lease: &str) -> Result<Option<Claim>> {
    let row = rows!(
        (String, Option<String>, i64),
        "SELECT launch, fixes, attempts FROM evaluations
         WHERE id = $1 AND state = 'running' AND lease = $2",
        id.to_string(),
        token::hash(lease)
    );
    let row = row.fetch_optional(tx.db()).await?;
    row.map(|(launch, fixes, attempts)| Ok(Claim { launch: decode(launch)?, fixes, attempts }))
        .transpose()
}

pub async fn renew(tx: &mut Tx, id: Uuid, lease: SignedDuration) -> Result<()> {
    let until = (tx.now + lease).as_millisecond();
    sql!("UPDATE evaluations SET available_at = $2 WHERE id = $1", id.to_string(), until)
        .execute(tx.db())
        .await?;
    Ok(())
}

/// Whether any of the entry's is waiting or running.
pub async fn any_unfinished(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<bool> {
    let any = sql!(
        "SELECT 1 FROM evaluations WHERE entry_id = $1 AND available_at IS NOT NULL LIMIT 1",
        entry.to_string()
    );
    Ok(any.fetch_optional(db).await?.is_some())
}

/// How many are waiting, counted no further than `most`.
pub async fn waiting(db: impl AnyExecutor<'_>, most: i64) -> Result<i64> {
    let waiting = column!(
        i64,
        "SELECT COUNT(*) FROM (SELECT 1 FROM evaluations WHERE state = 'queued' LIMIT $1) waiting",
        most
    );
    Ok(waiting.fetch_one(db).await?)
}

/// Oldest first.
pub async fn in_state(db: impl AnyExecutor<'_>, state: &str, most: u32) -> Result<Vec<Pending>> {
    let rows = rows!(
        PendingRow,
        "SELECT id, launch, state, attempts, trouble FROM evaluations
         WHERE state = $1 ORDER BY seq LIMIT $2",
        state,
        i64::from(most)
    );
    rows.fetch_all(db).await?.into_iter().map(pending).collect()
}

/// The reruns that were asked for as fixes of this version, oldest first, each with the version that
/// it tested.
pub async fn reruns_of_a_fix(
    db: impl AnyExecutor<'_>,
    case: &Case,
) -> Result<Vec<(Pending, Option<String>)>> {
    let rows = rows!(
        (String, String, String, i64, Option<String>, Option<String>),
        "SELECT id, launch, state, attempts, trouble, version FROM evaluations
         WHERE entry_id = $1 AND fixes = $2 ORDER BY seq",
        case.entry.to_string(),
        &case.version
    );
    let read = |(id, launch, state, attempts, trouble, version)| {
        Ok((pending((id, launch, state, attempts, trouble))?, version))
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}

/// Takes an evaluation that was given up off the lists, for good.
pub async fn clear(tx: &mut Tx, id: Uuid) -> Result<()> {
    let clear = sql!(
        "UPDATE evaluations SET state = 'cleared' WHERE id = $1 AND state = 'given_up'",
        id.to_string()
    );
    match clear.execute(tx.db()).await?.rows_affected() {
        0 => Err(Error::NotFound("no evaluation of that id was given up".to_owned())),
        _ => Ok(()),
    }
}

/// Queues it again after a pause, or gives it up if there is none.
pub async fn put_back(
    tx: &mut Tx,
    id: Uuid,
    pause: Option<SignedDuration>,
    attempts: i64,
    cause: Option<&str>,
) -> Result<()> {
    let update = sql!(
        "UPDATE evaluations SET state = $2, available_at = $3, attempts = $4, trouble = $5,
         lease = NULL WHERE id = $1",
        id.to_string(),
        if pause.is_some() { "queued" } else { "given_up" },
        pause.map(|pause| (tx.now + pause).as_millisecond()),
        attempts,
        cause.map(|cause| visible(cause, limits::REASON_CHARS))
    );
    update.execute(tx.db()).await?;
    Ok(())
}

/// Queues one given-up evaluation again, or all, with every attempt restored. Gives their entries.
pub async fn revive(tx: &mut Tx, only: Option<Uuid>) -> Result<Vec<Uuid>> {
    let update = column!(
        String,
        "UPDATE evaluations SET state = 'queued', attempts = 0, available_at = $1
         WHERE state = 'given_up' AND id = COALESCE($2, id) RETURNING entry_id",
        tx.now_ms(),
        only.map(|id| id.to_string())
    );
    let entries = update.fetch_all(tx.db()).await?;
    if entries.is_empty() && only.is_some() {
        return Err(Error::NotFound("no evaluation of that id was given up".to_owned()));
    }
    entries.iter().map(|entry| decode_id(entry)).collect()
}

/// Queues an evaluation, unless the same one is already waiting or running. `fixes` names the
/// version whose flags it may show to be fixed.
pub async fn enqueue(tx: &mut Tx, launch: &Launch, fixes: Option<&str>) -> Result<()> {
    // Whatever an earlier run was given, this one must earn anew.
    enqueue_with_setup(tx, &Launch { setup: None, ..launch.clone() }, fixes).await
}

pub async fn enqueue_with_setup(tx: &mut Tx, launch: &Launch, fixes: Option<&str>) -> Result<()> {
    launch.validate()?;
    let (entry, encoded) = (launch.target.entry_id().to_string(), encode(launch)?);
    let merge = sql!(
        "UPDATE evaluations SET fixes = COALESCE($3, fixes)
         WHERE entry_id = $1 AND launch = $2 AND available_at IS NOT NULL
           AND (fixes IS NULL OR fixes = COALESCE($3, fixes))",
        &entry,
        &encoded,
        fixes.map(str::to_owned)
    );
    if merge.execute(tx.db()).await?.rows_affected() > 0 {
        return Ok(());
    }
    let insert = sql!(
        "INSERT INTO evaluations (id, seq, entry_id, launch, fixes, state, attempts, available_at)
         VALUES ($1, $2, $3, $4, $5, 'queued', 0, $6)",
        token::id().to_string(),
        tx.next("evaluations", "seq").await?,
        &entry,
        &encoded,
        fixes.map(str::to_owned),
        tx.now_ms()
    );
    insert.execute(tx.db()).await?;
    Ok(())
}

/// Oldest first.
pub async fn given_up(db: impl AnyExecutor<'_>) -> Result<Vec<GivenUp>> {
    let rows = rows!(
        (String, String, i64, Option<String>, String),
        "SELECT id, launch, attempts, worker, COALESCE(trouble, '') FROM evaluations
         WHERE state = 'given_up' ORDER BY seq"
    );
    let read = |(id, launch, attempts, worker, reason): (String, String, _, _, _)| {
        let target = decode::<Launch>(launch)?.target;
        Ok(GivenUp { evaluation_id: decode_id(&id)?, target, attempts, worker, reason })
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}

fn pending((id, launch, state, attempts, trouble): PendingRow) -> Result<Pending> {
    Ok(Pending {
        evaluation_id: decode_id(&id)?,
        launch: decode(launch)?,
        state,
        attempts,
        trouble,
    })
}
