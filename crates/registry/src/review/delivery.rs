//! Mail is stored in the transaction that calls for it, and sent afterwards, at least once.

use jiff::SignedDuration;
use lettre::Address;
use sqlx::AnyConnection;

use super::disclosure;
use crate::context::Context;
use crate::mail::letters::Letter;
use crate::mail::{Unsent, outbox_file, write_to_outbox};
use crate::model::case::Case;
use crate::model::json::decode_id;
use crate::model::mail::{Mail, MailState};
use crate::model::{limits, token};
use crate::{Error, Result, Settings, store};

/// The pause before a message is tried again. It doubles with each attempt, and is longer than
/// sending can take, so that it also keeps other processes off the message.
const FIRST_PAUSE: SignedDuration = SignedDuration::from_mins(1);

pub(crate) async fn send_mail(cx: &Context) -> Result<()> {
    while let Some(mail) = claim_mail(cx).await? {
        let id = decode_id(&mail.id)?;
        let most = cx.limits().mail_attempts;
        let (state, trouble) = match cx.mailer().send(&mail.recipient, &mail.message).await {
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
        store::mail::mark(&mut tx, id, state, trouble).await?;
        if state == "delivered" {
            disclosure::mail_was_sent(&mut tx, decode_id(&mail.entry_id)?, &mail.version, id)
                .await?;
        }
        cx.commit(tx).await?;
    }
    Ok(())
}

/// For a message that someone is waiting for, and that is not worth keeping: one attempt.
pub(crate) async fn send_now(cx: &Context, to: &Address, letter: Letter) -> Result<()> {
    let (id, post) = (token::id(), cx.mailer());
    let message = letter.format(id, &post.from, to, cx.now())?;
    match post.send(to.as_ref(), &message).await {
        Ok(()) => Ok(()),
        Err(Unsent::NoServer) => write_to_outbox(cx.settings(), id, &message).await,
        Err(Unsent::Passing(trouble)) => Err(Error::Internal(trouble)),
        Err(Unsent::Refused(_)) => Err(Error::invalid("the mail server refused the message")),
    }
}

async fn claim_mail(cx: &Context) -> Result<Option<store::mail::Waiting>> {
    let Some(mail) = store::mail::next(cx.db(), cx.now()).await? else { return Ok(None) };
    let mut tx = cx.begin().await?;
    let pause = FIRST_PAUSE * (1 << mail.attempts.min(cx.limits().mail_attempts.into()));
    let is_ours = store::mail::take(&mut tx, &mail.id, pause).await?;
    cx.commit(tx).await.map(|()| is_ours.then_some(mail))
}

pub(crate) async fn about(
    db: &mut AnyConnection,
    case: &Case,
    settings: &Settings,
) -> Result<Vec<Mail>> {
    let read = |(id, recipient, subject, state, trouble): (String, _, _, String, _)| {
        let state = match state.as_str() {
            "delivered" => MailState::Delivered,
            "in_outbox" => MailState::InOutbox(outbox_file(settings, decode_id(&id)?)),
            _ => MailState::Waiting,
        };
        Ok(Mail { recipient, subject, state, trouble })
    };
    store::mail::about(db, case).await?.into_iter().map(read).collect()
}
