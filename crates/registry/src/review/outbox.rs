//! Mail about a version is stored in the transaction that calls for it.

use lettre::Address;
use uuid::Uuid;

use super::settle::{conclude, open_case, settle};
use crate::context::Context;
use crate::mail::letters;
use crate::mail::letters::Letter;
use crate::model::case::Case;
use crate::model::mail::{Mail, MailState, Message};
use crate::model::{input, limits, token};
use crate::store::{LogEntry, Tx};
use crate::{Error, Result, Reviewer, store};

pub async fn queue(
    cx: &Context,
    tx: &mut Tx,
    case: &Case,
    to: &Address,
    letter: Letter,
) -> Result<Uuid> {
    let (id, subject, window_days) = (token::id(), letter.subject.clone(), letter.window_days);
    let message = letter.format(id, &cx.mailer().from, to, tx.now)?;
    let mail = store::mail::NewMail { id, to, subject: &subject, message: &message, window_days };
    store::mail::insert(tx, case, mail).await.map(|()| id)
}

/// As `conclude`, and tells everyone who has a link what the reviewer `did`, in these `words`. The
/// letter is written once the case is settled, so that it promises only what is stored.
pub async fn conclude_and_tell(
    cx: &Context,
    mut tx: Tx,
    mut case: Case,
    act: LogEntry,
    did: &str,
    words: &str,
) -> Result<()> {
    act.record_on(&mut tx, &case).await?;
    settle(&mut tx, &mut case).await?;
    for recipient in store::links::recipients(tx.db(), &case).await? {
        let letter = letters::update(&case, did, words, tx.now);
        queue(cx, &mut tx, &case, &input::email(&recipient)?, letter).await?;
    }
    cx.commit(tx).await
}

/// What a person must send, oldest first, up to a page.
pub async fn unsent(cx: &Context, _: &Reviewer) -> Result<Vec<Message>> {
    store::mail::in_outbox(cx.db(), cx.settings(), limits::MOST_PAGE_ENTRIES).await
}

/// Records that a message from the outbox folder was sent. A notice needs `record_delivery`.
pub async fn mark_sent(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    mail: Uuid,
) -> Result<()> {
    let (mut tx, case) = open_case(cx, entry, version, by.seen()).await?;
    if case.state.notice == Some(mail) {
        return Err(Error::conflict(
            "record how the notice was delivered, which starts its window",
        ));
    }
    mark_delivered(cx, &mut tx, &case, Some(mail)).await?;
    conclude(cx, tx, case, LogEntry::new(by.name(), "recorded that a message was sent")).await
}

/// A reviewer says that a message arrived, which it cannot have unless it has left.
pub async fn mark_delivered(
    cx: &Context,
    tx: &mut Tx,
    case: &Case,
    mail: Option<Uuid>,
) -> Result<()> {
    let messages = store::mail::about(tx.db(), case, cx.settings()).await?;
    match messages.into_iter().find(|message| Some(message.id) == mail) {
        Some(Message { id, mail: Mail { state: MailState::InOutbox(_), .. }, .. }) => {
            store::mail::mark(tx, id, "delivered", None).await.map(drop)
        }
        Some(message) if message.mail.state == MailState::Waiting => {
            Err(Error::conflict("the message is not in the outbox folder: it is still being sent"))
        }
        _ => Err(Error::conflict("the message is no longer waiting in the outbox folder")),
    }
}
