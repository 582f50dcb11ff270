//! Acts on the times that publishing sets: when a score goes stale, and when it is run again.

use jiff::Timestamp;
use uuid::Uuid;

use super::backlog::{queue_backlog, room};
use super::options::Upkeep;
use crate::context::Context;
use crate::model::{limits, record, token};
use crate::store::Tx;
use crate::{Launch, Result, publish, store};

const MARKS_A_STEP: i64 = 100;

async fn mark_stale(cx: &Context) -> Result<()> {
    for entry in store::schedule::gone_stale(cx.db(), cx.now(), MARKS_A_STEP).await? {
        let mut tx = cx.begin().await?;
        publish::relist(&mut tx, entry).await?;
        cx.commit(tx).await?;
    }
    Ok(())
}

async fn queue_reruns(cx: &Context, upkeep: &Upkeep) -> Result<()> {
    let most = room(cx, cx.db()).await?.min(1);
    if store::schedule::due_a_rerun(cx.db(), cx.now(), most).await?.is_empty() {
        return Ok(());
    }
    let mut tx = cx.begin().await?;
    let (now, most) = (tx.now, room(cx, tx.db()).await?);
    for (entry, version) in store::schedule::due_a_rerun(tx.db(), now, most).await? {
        // Publishing the result sets the next time. This one stands if there is no result.
        let later = tx.now + limits::LONGEST_RERUN_PAUSE;
        store::schedule::postpone_rerun(&mut tx, entry, later).await?;
        let Some((mut launch, ran_at)) = last_run(&mut tx, entry, &version).await? else {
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
        store::queue::enqueue(&mut tx, &launch, None).await?;
    }
    cx.commit(tx).await
}

/// `None` while the version is with a reviewer, or once the official registry has deleted it.
async fn last_run(tx: &mut Tx, entry: Uuid, version: &str) -> Result<Option<(Launch, Timestamp)>> {
    if record::removal(&store::upstream::of_entry(tx.db(), entry).await?, version).is_some() {
        return Ok(None);
    }
    store::evaluations::last_run(tx.db(), entry, version).await
}

/// Marks what has gone stale, and queues new versions and then reruns while there is room.
pub async fn follow_schedule(cx: &Context, upkeep: &Upkeep) -> Result<()> {
    mark_stale(cx).await?;
    queue_backlog(cx).await?;
    if upkeep.reruns { queue_reruns(cx, upkeep).await } else { Ok(()) }
}
