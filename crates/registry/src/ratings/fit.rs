//! The scheduled fit. It reads a snapshot, computes on a thread of its own, and then writes each
//! change in a short transaction, so neither readers nor writers wait for it.

use std::collections::{HashMap, HashSet};

use futures_util::TryStreamExt;
use sqlx::AnyConnection;
use verdict_bridging::{Item, Rater};

use super::stances::{self, Rated};
use crate::clock::days;
use crate::store::Tx;
use crate::{Error, Registry, Result};

/// The model's input, and what its items stand for.
#[derive(Default)]
struct Matrix {
    raters: Vec<Rater>,
    items: HashMap<Rated, Item>,
}

impl Registry {
    /// Fits the model, if ratings are on and no process has begun a fit lately.
    pub async fn fit_ratings(&self) -> Result<()> {
        let Ok(settings) = self.ratings() else { return Ok(()) };
        let Some(began_at) = self.claim_fit(settings.fit_every.as_millis() as i64).await? else {
            return Ok(());
        };
        let timer = std::time::Instant::now();
        let mut db = self.store().snapshot().await?;
        let Matrix { raters, items } = load(&mut db, &settings.founder_hashes()?).await?;
        let mut before = stances::all(&mut db).await?;
        drop(db);

        let fit =
            tokio::task::spawn_blocking(move || verdict_bridging::fit(&raters, day(began_at)));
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
            let mut tx = self.begin().await?;
            if last_began(&mut tx).await? != Some(began_at) {
                tracing::warn!("a later fit has begun, so this one stops");
                return Ok(());
            }
            stances::record(&mut tx, rated, *outcome).await?;
            self.commit(tx).await?;
        }
        let ms = timer.elapsed().as_millis() as u64;
        tracing::info!(camps = fit.camps, changes = changes.len(), ms, "fitted the ratings");
        Ok(())
    }

    /// Gives the time that names this fit, if it is ours to run.
    async fn claim_fit(&self, pause_ms: i64) -> Result<Option<i64>> {
        let now = self.now().as_millisecond();
        let recent = sql!("SELECT 1 FROM fits WHERE began_at > $1", now.saturating_sub(pause_ms));
        if recent.fetch_optional(self.db()).await?.is_some() {
            return Ok(None);
        }
        let mut tx = self.begin().await?;
        let claim = sql!(
            "INSERT INTO fits (id, began_at) VALUES (1, $1)
             ON CONFLICT (id) DO UPDATE SET began_at = $1 WHERE fits.began_at <= $2",
            now,
            now.saturating_sub(pause_ms)
        );
        let is_ours = claim.execute(tx.db()).await?.rows_affected() == 1;
        self.commit(tx).await.map(|()| is_ours.then_some(now))
    }
}

async fn last_began(tx: &mut Tx) -> Result<Option<i64>> {
    Ok(column!(i64, "SELECT began_at FROM fits").fetch_optional(tx.db()).await?)
}

fn day(milliseconds: i64) -> i64 {
    milliseconds.div_euclid(days(1).as_millis() as i64)
}

/// Leaves out all but the oldest account of a mailbox, and maintainers' ratings of their own.
async fn load(db: &mut AnyConnection, founders: &[String]) -> Result<Matrix> {
    let mut matrix = Matrix::default();
    let (mut mailboxes, mut index_of) = (HashSet::new(), HashMap::new());
    let builders = rows!(
        (i64, String, String, i64),
        "SELECT id, address_hash, mailbox_hash, joined_at FROM builders ORDER BY id"
    );
    for (id, address, mailbox, joined_at) in builders.fetch_all(&mut *db).await? {
        if mailboxes.insert(mailbox) {
            index_of.insert(id, matrix.raters.len());
            let invited = founders.contains(&address);
            matrix.raters.push(Rater { joined: day(joined_at), invited, ..Rater::default() });
        }
    }
    let own = rows!(
        (i64, String),
        "SELECT b.id, m.entry_id FROM maintainers m JOIN builders b ON b.mailbox_hash = m.mailbox_hash"
    );
    let own: HashSet<_> = own.fetch_all(&mut *db).await?.into_iter().collect();

    let mut ratings = rows!(
        (i64, String, String, String, String),
        "SELECT builder, entry_id, version, grade, answer FROM ratings
         ORDER BY builder, entry_id, version"
    )
    .fetch(db);
    while let Some((builder, entry, version, grade, answer)) = ratings.try_next().await? {
        // Rows can arrive faster than they are read, and requests share this thread.
        tokio::task::coop::consume_budget().await;
        let whose = (builder, entry);
        if let Some(index) = index_of.get(&builder).filter(|_| !own.contains(&whose)) {
            let next = matrix.items.len() as Item;
            let item =
                *matrix.items.entry(Rated { entry: whose.1, version, grade }).or_insert(next);
            matrix.raters[*index].ratings.insert(item, answer.parse().map_err(Error::internal)?);
        }
    }
    Ok(matrix)
}
