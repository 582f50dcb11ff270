//! What is waiting for a reviewer.

use crate::context::Context;
use crate::model::case::CaseSummary;
use crate::model::limits;
use crate::model::queue::Pending;
use crate::{Result, Reviewer, store};

/// What is waiting, oldest first, up to a page of each.
#[derive(Debug, Clone)]
pub struct Desk {
    /// Held or disputed, with those that need a reviewer now before those whose window is running.
    pub withheld: Vec<CaseSummary>,
    /// Not held, and without a verdict.
    pub unreviewed: Vec<CaseSummary>,
    pub unfinished: Vec<Pending>,
    pub given_up: Vec<Pending>,
}

pub async fn desk(cx: &Context, _: &Reviewer) -> Result<Desk> {
    let (db, page) = (cx.db(), limits::MOST_PAGE_ENTRIES);
    let in_state = |state| store::queue::in_state(db, state, page);
    Ok(Desk {
        withheld: store::cases::withheld(db, page).await?,
        unreviewed: store::cases::unreviewed(db, page).await?,
        unfinished: [in_state("running").await?, in_state("queued").await?].concat(),
        given_up: in_state("given_up").await?,
    })
}
