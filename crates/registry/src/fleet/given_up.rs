//! Evaluations that used up their attempts, or cannot be done as asked.

use uuid::Uuid;

use crate::context::Context;
use crate::model::actors::OPERATOR;
use crate::model::queue::GivenUp;
use crate::store::LogEntry;
use crate::{Result, store};

/// Queues one of them again, or all. Gives how many.
pub async fn retry_given_up(cx: &Context, only: Option<Uuid>) -> Result<usize> {
    let mut tx = cx.begin().await?;
    let count = store::queue::revive(&mut tx, only).await?.len();
    let act = LogEntry::new(OPERATOR, format!("queued {count} given-up evaluations again"));
    act.record(&mut tx, None).await?;
    cx.commit(tx).await.map(|()| count)
}

/// Oldest first.
pub async fn given_up(cx: &Context) -> Result<Vec<GivenUp>> {
    store::queue::given_up(cx.db()).await
}
