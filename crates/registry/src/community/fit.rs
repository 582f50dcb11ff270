//! The scheduled fit. It reads a snapshot, computes on a thread of its own, and then writes each
//! change in a short transaction, so neither readers nor writers wait for it.

use std::collections::{HashMap, HashSet};

use sqlx::AnyConnection;
use verdict_bridging::{Item, Rater};

use super::stances;
use crate::context::Context;
use crate::model::clock::days;
use crate::model::ratings::Rated;
use crate::{Error, Result, store};

/// The model's input, and what its items stand for.
#[derive(Default)]
struct Matrix {
    raters: Vec<Rater>,
    items: HashMap<Rated, Item>,
}

/// Fits the model, if ratings are on and no process has begun a fit lately.
pub async fn fit_ratings(cx: &Context) -> Result<()> {
    let Ok(settings) = cx.ratings() else { return Ok(()) };
    let Some(began_at) = claim_fit(cx, settings.fit_every.as_millis() as i64).await? else {
        return Ok(());
    };
    let timer = std::time::Instant::now();
    let mut db = cx.store().snapshot().await?;
    let Matrix { raters, items } = load(&mut db, &settings.founder_hashes()?).await?;
    let mut before = store::stances::all(&mut *db).await?;
    drop(db);

    let fit = tokio::task::spawn_blocking(move || verdict_bridging::fit(&raters, day(began_at)));
    let fit = fit.await.map_err(Error::internal)?;
    let mut changes = Vec::new();
    for (rated, item) in items {
        let outcome = fit.outcomes[item as usize];
        if before.remove(&rated).unwrap_or_default() != outcome {
            changes.push((rated, outcome));
        }
    }
    // What is left has lost all its ratings.
    changes.extend(before.into_keys().map(|rated| (rated, Default::default())));

    for (rated, outcome) in &changes {
        let mut tx = cx.begin().await?;
        if store::ratings::last_fit(tx.db()).await? != Some(began_at) {
            tracing::warn!("a later fit has begun, so this one stops");
            return Ok(());
        }
        stances::record(&mut tx, rated, *outcome).await?;
        cx.commit(tx).await?;
    }
    let ms = timer.elapsed().as_millis() as u64;
    tracing::info!(camps = fit.camps, changes = changes.len(), ms, "fitted the ratings");
    Ok(())
}

/// Gives the time that names this fit, if it is ours to run.
async fn claim_fit(cx: &Context, pause_ms: i64) -> Result<Option<i64>> {
    let now = cx.now().as_millisecond();
    let since = now.saturating_sub(pause_ms);
    if store::ratings::last_fit(cx.db()).await? > Some(since) {
        return Ok(None);
    }
    let mut tx = cx.begin().await?;
    let is_ours = store::ratings::begin_fit(&mut tx, now, since).await?;
    cx.commit(tx).await.map(|()| is_ours.then_some(now))
}

fn day(milliseconds: i64) -> i64 {
    milliseconds.div_euclid(days(1).as_millis() as i64)
}

/// Leaves out all but the oldest account of a mailbox, and maintainers' ratings of their own.
async fn load(db: &mut AnyConnection, founders: &[String]) -> Result<Matrix> {
    let mut matrix = Matrix::default();
    let (mut mailboxes, mut index_of) = (HashSet::new(), HashMap::new());
    for account in store::builders::all(&mut *db).await? {
        if mailboxes.insert(account.mailbox_hash) {
            index_of.insert(account.id, matrix.raters.len());
            let invited = founders.contains(&account.address_hash);
            let joined = day(account.joined_at.as_millisecond());
            matrix.raters.push(Rater { joined, invited, ..Rater::default() });
        }
    }
    let add = |builder, rated, answer| {
        if let Some(index) = index_of.get(&builder) {
            let next = matrix.items.len() as Item;
            let item = *matrix.items.entry(rated).or_insert(next);
            matrix.raters[*index].ratings.insert(item, answer);
        }
    };
    store::ratings::for_each(db, add).await?;
    Ok(matrix)
}
