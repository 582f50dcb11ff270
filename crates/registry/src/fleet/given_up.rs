//! Evaluations that used up their attempts, or cannot be done as asked.

use serde::Serialize;
use uuid::Uuid;

use crate::log::{Deed, OPERATOR};
use crate::store::{decode, decode_id};
use crate::{Launch, Registry, Result, Target, queue};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct GivenUp {
    pub evaluation_id: Uuid,
    pub target: Target,
    pub attempts: i64,
    /// The last to claim it, unless that was the one inside `serve`.
    pub worker: Option<String>,
    pub reason: String,
}

impl Registry {
    /// Oldest first.
    pub async fn given_up(&self) -> Result<Vec<GivenUp>> {
        let rows = rows!(
            (String, String, i64, Option<String>, String),
            "SELECT id, launch, attempts, worker, COALESCE(trouble, '') FROM evaluations
             WHERE state = 'given_up' ORDER BY seq"
        );
        let read = |(id, launch, attempts, worker, reason): (String, String, _, _, _)| {
            let target = decode::<Launch>(launch)?.target;
            Ok(GivenUp { evaluation_id: decode_id(&id)?, target, attempts, worker, reason })
        };
        rows.fetch_all(self.db()).await?.into_iter().map(read).collect()
    }

    /// Queues one of them again, or all. Gives how many.
    pub async fn retry_given_up(&self, only: Option<Uuid>) -> Result<usize> {
        let mut tx = self.begin().await?;
        let count = queue::revive(&mut tx, only).await?.len();
        let deed = Deed::new(OPERATOR, format!("queued {count} given-up evaluations again"));
        deed.record(&mut tx, None).await?;
        self.commit(tx).await.map(|()| count)
    }
}
