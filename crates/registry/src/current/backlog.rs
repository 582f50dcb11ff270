//! Releases that have been noticed. They join the queue a few at a time, so that a sync of
//! thousands never stands before a reviewer's or a maintainer's request.

use sqlx::AnyConnection;

use crate::store::{Tx, decode, encode};
use crate::{Launch, Registry, Result, Target, queue};

impl Registry {
    pub(super) async fn queue_backlog(&self) -> Result<()> {
        const OLDEST: &str = "SELECT seq, launch FROM backlog ORDER BY seq LIMIT $1";
        let room_now = self.room(&mut *self.db().acquire().await?).await?;
        if sql!(OLDEST, room_now.min(1)).fetch_optional(self.db()).await?.is_none() {
            return Ok(());
        }
        let mut tx = self.begin().await?;
        let room = self.room(tx.db()).await?;
        for (seq, launch) in rows!((i64, String), OLDEST, room).fetch_all(tx.db()).await? {
            sql!("DELETE FROM backlog WHERE seq = $1", seq).execute(tx.db()).await?;
            if let Some(launch) = if_untried(&mut tx, decode(launch)?).await? {
                queue::ensure_entry(&mut tx, &launch, None).await?;
                queue::enqueue(&mut tx, &launch, None).await?;
            }
        }
        self.commit(tx).await
    }

    /// How many more evaluations may be queued that no person asked for.
    pub(super) async fn room(&self, db: &mut AnyConnection) -> Result<i64> {
        let most = i64::from(self.limits().scheduled_waiting);
        let waiting = column!(
            i64,
            "SELECT COUNT(*) FROM (SELECT 1 FROM evaluations WHERE state = 'queued' LIMIT $1) waiting",
            most
        );
        Ok(most - waiting.fetch_one(db).await?)
    }
}

/// Asks for a release to be evaluated, and notes it as its package's newest if it is.
pub async fn offer(tx: &mut Tx, launch: &Launch) -> Result<()> {
    let target = &launch.target;
    let upsert = sql!(
        "INSERT INTO backlog (entry_id, version, seq, launch) VALUES ($1, $2, $3, $4)
         ON CONFLICT (entry_id, version) DO UPDATE SET launch = $4",
        target.entry_id().to_string(),
        target.pin().unwrap_or_default(),
        tx.next("backlog", "seq").await?,
        encode(launch)?
    );
    upsert.execute(tx.db()).await?;
    let Some(version) = target.pin().filter(|_| target.is_exact()) else { return Ok(()) };
    match newest(tx.db(), target).await? {
        Some(known) if !target.compare(version, &known).is_some_and(|o| o.is_gt()) => Ok(()),
        _ => set_newest(tx, target, version).await,
    }
}

pub async fn withdraw(tx: &mut Tx, target: &Target) -> Result<()> {
    for delete in [
        "DELETE FROM backlog WHERE entry_id = $1 AND version = $2",
        "DELETE FROM newest_versions WHERE entry_id = $1 AND version = $2",
    ] {
        let (entry, version) = (target.entry_id().to_string(), target.pin().unwrap_or_default());
        sql!(delete, entry, version).execute(tx.db()).await?;
    }
    Ok(())
}

pub async fn newest(db: &mut AnyConnection, target: &Target) -> Result<Option<String>> {
    let entry = target.entry_id().to_string();
    let known = column!(String, "SELECT version FROM newest_versions WHERE entry_id = $1", entry);
    Ok(known.fetch_optional(db).await?)
}

pub async fn set_newest(tx: &mut Tx, target: &Target, version: &str) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO newest_versions (entry_id, version) VALUES ($1, $2)
         ON CONFLICT (entry_id) DO UPDATE SET version = $2",
        target.entry_id().to_string(),
        version
    );
    upsert.execute(tx.db()).await?;
    Ok(())
}

/// The launch, unless that release was ever queued. One that states no settings takes those that
/// the entry was last run with.
async fn if_untried(tx: &mut Tx, launch: Launch) -> Result<Option<Launch>> {
    let earlier = rows!(
        (String, Option<String>),
        "SELECT launch, version FROM evaluations WHERE entry_id = $1 ORDER BY seq",
        launch.target.entry_id().to_string()
    );
    let (pin, mut last) = (launch.target.pin(), None);
    for (tried, version) in earlier.fetch_all(tx.db()).await? {
        let tried: Launch = decode(tried)?;
        if pin.is_none() || pin == version.as_deref() || pin == tried.target.pin() {
            return Ok(None);
        }
        last = Some(tried);
    }
    Ok(Some(match (last, pin) {
        (Some(last), Some(pin)) if launch.args.is_empty() && launch.env.is_empty() => {
            Launch { target: last.target.at(pin)?, ..last }
        }
        _ => launch.clone(),
    }))
}
