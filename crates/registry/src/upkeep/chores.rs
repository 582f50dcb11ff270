//! What the clock makes due. Any number of processes may do any of it at once.

use std::time::Duration;

use super::options::Upkeep;
use super::releases::watch_releases;
use super::schedule::follow_schedule;
use super::sync::sync_if_due;
use crate::community::fit::fit_ratings;
use crate::context::Context;
use crate::fleet::dispatch::keep_dispatching;
use crate::review::delivery::send_mail;
use crate::review::disclosure::end_windows;
use crate::{Result, store};

const CHORES_EVERY: Duration = Duration::from_secs(1);
const UPKEEP_EVERY: Duration = Duration::from_secs(5);
/// The longest that one process serves a score after another has replaced it.
const CACHE_CHECK_EVERY: Duration = Duration::from_millis(250);

/// Sends mail, ends windows and forgets what has expired.
pub async fn tick(cx: &Context) -> Result<()> {
    cx.cache().catch_up(cx.db()).await?;
    end_windows(cx).await?;
    send_mail(cx).await?;
    forget_expired(cx).await
}

/// Ticks for ever. Dropping it at any point loses nothing.
pub async fn keep_current(cx: &Context) {
    tokio::join!(
        keep_dispatching(cx),
        repeat(CHORES_EVERY, || tick(cx)),
        repeat(CHORES_EVERY, || fit_ratings(cx)),
        repeat(CACHE_CHECK_EVERY, || cx.cache().catch_up(cx.db())),
    );
}

/// Runs for ever. Dropping it at any point loses nothing.
pub async fn keep_up(cx: &Context, upkeep: &Upkeep) {
    tokio::join!(
        repeat(UPKEEP_EVERY, || sync_if_due(cx, upkeep)),
        repeat(UPKEEP_EVERY, || watch_releases(cx, upkeep)),
        repeat(UPKEEP_EVERY, || follow_schedule(cx, upkeep)),
    );
}

async fn forget_expired(cx: &Context) -> Result<()> {
    for table in store::expiry::TABLES {
        if store::expiry::any(cx.db(), table, cx.now()).await? {
            let mut tx = cx.begin().await?;
            store::expiry::delete(&mut tx, table).await?;
            cx.commit(tx).await?;
        }
    }
    Ok(())
}

async fn repeat<F: Future<Output = Result<()>>>(pause: Duration, chore: impl Fn() -> F) {
    loop {
        if let Err(error) = chore().await {
            tracing::error!(%error, "a chore failed and will be tried again");
        }
        tokio::time::sleep(pause).await;
    }
}
