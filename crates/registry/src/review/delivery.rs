//! Sends the mail that was stored, at least once.

use std::time::Duration;

use jiff::SignedDuration;
use lettre::Address;
use verdict_report::visible;

use super::disclosure;
use crate::context::Context;
use crate::mail::letters::Letter;
use crate::mail::{Unsent, remove_from_outbox, write_to_outbox};
use crate::model::json::decode_id;
use crate::model::{limits, token};
use crate::{Error, Result, store};

const SENDING_TIME: Duration = Duration::from_secs(50);
/// The pause before a message is tried again. It doubles with each attempt, and is longer than
/// sending can take, so that it also keeps other processes off the message.
const FIRST_PAUSE: SignedDuration = SignedDuration::from_mins(1);

pub(crate) async fn send_mail(cx: &Context) -> Result<()> {
    for id in store::mail::withdrawn(cx.db()).await? {
        remove_from_outbox(cx.settings(), id).await?;
        let mut tx = cx.begin().await?;
        store::mail::delete(&mut tx, id).await?;
        cx.commit(tx).await?;
    }
    while let Some(mail) = claim_mail(cx).await? {
        let id = decode_id(&mail.id)?;
        let most = cx.limits().mail_attempts;
        let (state, trouble) =
            match cx.mailer().send(&mail.recipient, &mail.message, SENDING_TIME).await {
                Ok(()) => ("delivered", None),
                Err(Unsent::Passing(cause)) if mail.attempts + 1 < most.into() => {
                    ("waiting", Some(cause))
                }
                Err(Unsent::Passing(cause)) => {
                    ("in_outbox", Some(limits::out_of_attempts(most, &cause)))
                }
                Err(Unsent::Refused(cause)) => ("in_outbox", Some(cause)),
                Err(Unsent::NoServer) => ("in_outbox", None),
            };
        if state == "in_outbox" {
            write_to_outbox(cx.settings(), id, &mail.message).await?;
        }
        tracing::info!(mail = %id, state, trouble, "mail");
        let mut tx = cx.begin().await?;
        let is_wanted = store::mail::mark(&mut tx, id, state, trouble).await?;
        if state == "delivered" {
            disclosure::mail_was_sent(&mut tx, &mail).await?;
        }
        cx.commit(tx).await?;
        if !is_wanted {
            remove_from_outbox(cx.settings(), id).await?;
        }
    }
    Ok(())
}

/// For a message that someone is waiting for, and that is not worth keeping: one attempt.
pub(crate) async fn send_now(cx: &Context, to: &Address, letter: Letter) -> Result<()> {
    let (id, mailer) = (token::id(), cx.mailer());
    let message = letter.format(id, &mailer.from, to, cx.now())?;
    // The request must have time left to say what went wrong.
    let within = cx.limits().request_time.unsigned_abs() / 2;
    match mailer.send(to.as_ref(), &message, within).await {
        Ok(()) => Ok(()),
        Err(Unsent::NoServer) => write_to_outbox(cx.settings(), id, &message).await,
        Err(Unsent::Passing(cause)) => Err(Error::Internal(format!("cannot send mail: {cause}"))),
        Err(Unsent::Refused(cause)) => {
            tracing::warn!(
                cause = visible(&cause, limits::REASON_CHARS),
                "the mail server refused a message"
            );
            Err(Error::invalid("the mail server refused a message to that address"))
        }
    }
}

async fn claim_mail(cx: &Context) -> Result<Option<store::mail::Waiting>> {
    let Some(mail) = store::mail::next(cx.db(), cx.now()).await? else { return Ok(None) };
    let mut tx = cx.begin().await?;
    let pause = FIRST_PAUSE * (1 << mail.attempts.min(cx.limits().mail_attempts.into()));
    let is_ours = store::mail::take(&mut tx, &mail.id, pause).await?;
    cx.commit(tx).await.map(|()| is_ours.then_some(mail))
}

/// With no mail server, puts new mail in the outbox folder now, so that the next page can say so.
pub async fn file_at_once(cx: &Context) {
    if cx.settings().smtp.is_none()
        && let Err(error) = send_mail(cx).await
    {
        tracing::error!(%error, "mail could not be filed, and will be tried again");
    }
}
