//! Evaluations waiting and running. The row is the truth: a worker holds it by a lease that it
//! renews, attempts are bounded, and one result is accepted for each id.

mod fix;
mod intake;

use std::time::Duration;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use verdict_report::visible;

use crate::log::Deed;
use crate::store::{Tx, decode, decode_id, encode};
use crate::{Category, Error, Launch, Registry, Result, limits, publish, token};

/// The pause after a worker's trouble. It triples with each attempt.
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(10);
const RENEWALS_PER_LEASE: u32 = 5;

/// An evaluation that a worker has claimed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub id: Uuid,
    /// Proves this claim. A later claim of the same evaluation ends it.
    pub lease: String,
    pub renew_every: Duration,
    pub launch: Launch,
}

/// Why a worker has no report. None of these ever becomes a score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    /// The worker is stopping. It costs no attempt.
    Interrupted,
    /// The worker's own fault, or an outage. It is tried again.
    Passing(String),
    /// It cannot be done as asked, such as a package that does not exist.
    Lasting(String),
}

impl Registry {
    /// Claims the evaluation that has waited longest, if any.
    pub async fn claim_next(&self) -> Result<Option<Job>> {
        loop {
            let next = column!(
                String,
                "SELECT id FROM evaluations WHERE available_at <= $1 ORDER BY available_at, seq LIMIT 1",
                self.now().as_millisecond()
            );
            let Some(id) = next.fetch_optional(self.db()).await? else { return Ok(None) };
            if let Some(job) = self.claim(decode_id(&id)?, None).await? {
                return Ok(Some(job));
            }
        }
    }

    /// Claims one evaluation. `None` if it is over, pausing, or with a worker that is alive.
    pub async fn claim(&self, id: Uuid, worker: Option<&str>) -> Result<Option<Job>> {
        let mut tx = self.begin().await?;
        let row = rows!(
            (String, i64),
            "SELECT launch, attempts FROM evaluations WHERE id = $1 AND available_at <= $2",
            id.to_string(),
            tx.now_ms()
        );
        let Some((launch, attempts)) = row.fetch_optional(tx.db()).await? else { return Ok(None) };
        let most = self.limits().evaluation_attempts;
        if attempts >= most.into() {
            let cause = limits::out_of_attempts(most, "the worker vanished");
            put_back(&mut tx, id, None, attempts, Some(&cause)).await?;
            return self.commit(tx).await.map(|()| None);
        }
        let renew_every = self.limits().lease.unsigned_abs() / RENEWALS_PER_LEASE;
        let job = Job { id, lease: token::secret(), renew_every, launch: decode(launch)? };
        let take = sql!(
            "UPDATE evaluations SET state = 'running', attempts = attempts + 1, lease = $2,
             available_at = $3, worker = $4 WHERE id = $1",
            id.to_string(),
            token::hash(&job.lease),
            (tx.now + self.limits().lease).as_millisecond(),
            worker.map(str::to_owned)
        );
        take.execute(tx.db()).await?;
        self.commit(tx).await.map(|()| Some(job))
    }

    /// Keeps the claim for another lease. A conflict means that it is lost.
    pub async fn renew(&self, id: Uuid, lease: &str) -> Result<()> {
        let (mut tx, _) = self.open_claim(id, lease).await?;
        let until = (tx.now + self.limits().lease).as_millisecond();
        sql!("UPDATE evaluations SET available_at = $2 WHERE id = $1", id.to_string(), until)
            .execute(tx.db())
            .await?;
        self.commit(tx).await
    }

    /// Gives a claim back without a result.
    pub async fn abandon(&self, id: Uuid, lease: &str, trouble: &Trouble) -> Result<()> {
        let (mut tx, Claim { attempts, .. }) = self.open_claim(id, lease).await?;
        let most = self.limits().evaluation_attempts;
        let (pause, attempts, cause) = match trouble {
            Trouble::Interrupted => (Some(SignedDuration::ZERO), attempts - 1, None),
            Trouble::Passing(cause) if attempts < most.into() => {
                (Some(FIRST_PAUSE * 3_i32.pow(attempts as u32 - 1)), attempts, Some(cause.clone()))
            }
            Trouble::Passing(cause) => (None, attempts, Some(limits::out_of_attempts(most, cause))),
            Trouble::Lasting(cause) => (None, attempts, Some(cause.clone())),
        };
        put_back(&mut tx, id, pause, attempts, cause.as_deref()).await?;
        self.commit(tx).await
    }

    async fn open_claim(&self, id: Uuid, lease: &str) -> Result<(Tx, Claim)> {
        let mut tx = self.begin().await?;
        let claim = rows!(
            Claim,
            "SELECT launch, fixes, attempts FROM evaluations
             WHERE id = $1 AND state = 'running' AND lease = $2",
            id.to_string(),
            token::hash(lease)
        );
        let lost = || Error::conflict("this evaluation is over, or is with another worker");
        let claim = claim.fetch_optional(tx.db()).await?.ok_or_else(lost)?;
        Ok((tx, claim))
    }
}

#[derive(sqlx::FromRow)]
struct Claim {
    launch: String,
    fixes: Option<String>,
    attempts: i64,
}

/// Queues it again after a pause, or gives it up if there is none.
async fn put_back(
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

/// Queues a server at someone's word, and logs that. Gives the entry's id.
pub(crate) async fn request(
    tx: &mut Tx,
    launch: &Launch,
    category: Option<Category>,
    deed: Deed,
) -> Result<Uuid> {
    let entry = ensure_entry(tx, launch, category).await?;
    enqueue(tx, launch, None).await?;
    deed.record(tx, Some(entry)).await?;
    if category.is_some() {
        publish::relist(tx, entry).await?;
    }
    Ok(entry)
}

/// Queues one given-up evaluation again, or all, with every attempt restored. Gives their entries.
pub(crate) async fn revive(tx: &mut Tx, only: Option<Uuid>) -> Result<Vec<Uuid>> {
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

/// Creates the entry if it is new, and sets its category if one is given.
pub(crate) async fn ensure_entry(
    tx: &mut Tx,
    launch: &Launch,
    category: Option<Category>,
) -> Result<Uuid> {
    let id = launch.target.entry_id();
    let upsert = sql!(
        "INSERT INTO entries (id, seq, locator, name, category) VALUES ($1, $2, $3, $4, COALESCE($5, $6))
         ON CONFLICT (id) DO UPDATE SET category = COALESCE($5, entries.category)",
        id.to_string(),
        tx.next("entries", "seq").await?,
        launch.target.locator(),
        launch.target.name(),
        category.map(Category::slug),
        Category::default().slug()
    );
    upsert.execute(tx.db()).await?;
    Ok(id)
}

/// Queues an evaluation, unless the same one is already waiting or running. `fixes` names the
/// version whose flags it may show to be fixed.
pub(crate) async fn enqueue(tx: &mut Tx, launch: &Launch, fixes: Option<&str>) -> Result<()> {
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
