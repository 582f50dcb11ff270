//! Mail is stored in the transaction that calls for it.

use lettre::Address;
use uuid::Uuid;

use crate::context::Context;
use crate::mail::letters::Letter;
use crate::model::case::Case;
use crate::model::token;
use crate::store::Tx;
use crate::{Error, Result, store};

pub async fn queue(
    cx: &Context,
    tx: &mut Tx,
    case: &Case,
    to: &Address,
    letter: Letter,
) -> Result<Uuid> {
    let (id, subject) = (token::id(), letter.subject.clone());
    let message = letter.format(id, &cx.mailer().from, to, tx.now)?;
    store::mail::insert(tx, id, case, to, &subject, &message).await.map(|()| id)
}

/// A reviewer says that the notice arrived, which it cannot have unless it has left.
pub(crate) async fn record_delivery(tx: &mut Tx, notice: Option<Uuid>) -> Result<()> {
    let id = notice.unwrap_or_default();
    if !store::mail::is_in_outbox(tx, id).await? {
        return Err(Error::conflict(
            "the notice is not in the outbox folder: it is still being sent",
        ));
    }
    store::mail::mark(tx, id, "delivered", None).await
}
