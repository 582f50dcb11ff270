//! Acts on the times that publishing sets: when a score goes stale, and when it is run again.

use jiff::Timestamp;

use super::{Record, Status, Upkeep};
use crate::clock::from_stored;
use crate::store::{Tx, decode, decode_id};
use crate::{Launch, Registry, Result, limits, publish, queue, token};

const MARKS_A_STEP: i64 = 100;

impl Registry {
    pub(super) async fn mark_stale(&self) -> Result<()> {
        const DUE: &str = "SELECT entry_id FROM schedule WHERE stale_at <= $1 LIMIT $2";
        let due = column!(String, DUE, self.now().as_millisecond(), MARKS_A_STEP);
        for entry in due.fetch_all(self.db()).await? {
            let mut tx = self.begin().await?;
            publish::relist(&mut tx, decode_id(&entry)?).await?;
            self.commit(tx).await?;
        }
        Ok(())
    }

    pub(super) async fn queue_reruns(&self, upkeep: &Upkeep) -> Result<()> {
        const DUE: &str = "SELECT s.entry_id, e.version FROM schedule s
            JOIN published_entries e ON e.entry_id = s.entry_id
            WHERE s.rerun_at <= $1 ORDER BY s.rerun_at LIMIT $2";
        let room = self.room(&mut *self.db().acquire().await?).await?;
        let any = sql!(DUE, self.now().as_millisecond(), room.min(1));
        if any.fetch_optional(self.db()).await?.is_none() {
            return Ok(());
        }
        let mut tx = self.begin().await?;
        let room = self.room(tx.db()).await?;
        let due = rows!((String, String), DUE, tx.now_ms(), room);
        for (entry, version) in due.fetch_all(tx.db()).await? {
            // Publishing the result sets the next time. This one stands if there is no result.
            let later = tx.now + limits::LONGEST_RERUN_PAUSE;
            let postpone = "UPDATE schedule SET rerun_at = $2 WHERE entry_id = $1";
            sql!(postpone, &entry, later.as_millisecond()).execute(tx.db()).await?;
            let Some((mut launch, ran_at)) = last_run(&mut tx, &entry, &version).await? else {
                continue;
            };
            let would_stay_fresh = later < ran_at + limits::STALE_AFTER;
            if would_stay_fresh && token::chance(upkeep.late_reruns) {
                continue;
            }
            // Where nothing else watches for releases, a launch with no version finds them.
            if upkeep.index_of(&launch.target).is_some() {
                launch.target = launch.target.at(&version)?;
            }
            queue::enqueue(&mut tx, &launch, None).await?;
        }
        self.commit(tx).await
    }
}

/// `None` while the version is with a reviewer, or once the official registry has deleted it.
async fn last_run(tx: &mut Tx, entry: &str, version: &str) -> Result<Option<(Launch, Timestamp)>> {
    let mut records = Record::of_entry(tx, entry).await?;
    records.retain(|record| record.describes(version));
    if !records.is_empty() && records.iter().all(|record| record.status == Status::Deleted) {
        return Ok(None);
    }
    // `+ 0` keeps the planner off the index that begins with `withheld`.
    let run = rows!(
        (String, i64),
        "SELECT e.launch, e.finished_at FROM evaluations e
         JOIN versions v ON v.entry_id = e.entry_id AND v.version = e.version
         WHERE e.entry_id = $1 AND e.version = $2 AND e.void_reason IS NULL AND v.withheld + 0 = 0
         ORDER BY e.seq DESC LIMIT 1",
        entry,
        version
    );
    let run = run.fetch_optional(tx.db()).await?;
    run.map(|(launch, at)| Ok((decode(launch)?, from_stored(at)))).transpose()
}
