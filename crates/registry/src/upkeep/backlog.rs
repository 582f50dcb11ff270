//! Releases that have been noticed. They join the queue a few at a time, so that a sync of
//! thousands never stands before a reviewer's or a maintainer's request.

use sqlx::AnyExecutor;

use crate::context::Context;
use crate::model::record;
use crate::store::Tx;
use crate::{Launch, Result, store};

pub(super) async fn queue_backlog(cx: &Context) -> Result<()> {
    if store::backlog::is_empty(cx.db()).await? || room(cx, cx.db()).await? == 0 {
        return Ok(());
    }
    let mut tx = cx.begin().await?;
    let room = room(cx, tx.db()).await?;
    for launch in store::backlog::take(&mut tx, room).await? {
        if let Some(launch) = if_untried(&mut tx, launch).await? {
            store::entries::ensure(&mut tx, &launch, None).await?;
            store::queue::enqueue(&mut tx, &launch, None).await?;
        }
    }
    cx.commit(tx).await
}

/// How many more evaluations may be queued that no person asked for.
pub(super) async fn room(cx: &Context, db: impl AnyExecutor<'_>) -> Result<i64> {
    let most = i64::from(cx.limits().scheduled_waiting);
    Ok(most - store::queue::waiting(db, most).await?)
}

/// Asks for a release to be evaluated, and notes it as its package's newest if it is.
pub async fn offer(tx: &mut Tx, launch: &Launch) -> Result<()> {
    let target = &launch.target;
    store::backlog::add(tx, launch).await?;
    let Some(version) = target.pin().filter(|_| target.is_exact()) else { return Ok(()) };
    match store::upstream::newest(tx.db(), target).await? {
        Some(known) if !target.compare(version, &known).is_some_and(|o| o.is_gt()) => Ok(()),
        _ => store::upstream::set_newest(tx, target, version).await,
    }
}

/// The launch, unless that release was removed or ever queued. One that states no settings takes
/// those that the entry was last run with.
async fn if_untried(tx: &mut Tx, launch: Launch) -> Result<Option<Launch>> {
    let records = store::upstream::of_entry(tx.db(), launch.target.entry_id()).await?;
    if record::removal(&records, launch.target.pin().unwrap_or_default()).is_some() {
        return Ok(None);
    }
    let earlier = store::evaluations::launches(tx.db(), launch.target.entry_id()).await?;
    let (pin, mut last) = (launch.target.pin(), None);
    for (tried, version) in earlier {
        if pin.is_none() || pin == version.as_deref() || pin == tried.target.pin() {
            return Ok(None);
        }
        last = Some(tried);
    }
    let is_bare = launch.args.is_empty() && launch.env.is_empty() && launch.declared.is_none();
    Ok(Some(match (last, pin) {
        (Some(last), Some(pin)) if is_bare => Launch { target: last.target.at(pin)?, ..last },
        _ => launch.clone(),
    }))
}
