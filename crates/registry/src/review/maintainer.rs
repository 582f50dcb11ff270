//! What a maintainer can do through a private link, with no account.

use super::links;
use super::requests::queue_rerun;
use super::settle::{conclude, open_case};
use crate::context::Context;
use crate::model::actors::MAINTAINER;
use crate::model::case::Case;
use crate::model::disclosure::Event;
use crate::model::wire::Statement;
use crate::model::{input, limits};
use crate::store::{LogEntry, Throttle, Tx};
use crate::{Error, Link, Result, publish, store};

/// Writes or replaces the reply that is published beside the verdict.
pub async fn reply(cx: &Context, link: &Link, text: &str) -> Result<()> {
    let text = input::required("the reply", text, limits::ESSAY_CHARS)?;
    let (tx, mut case) = open_as_maintainer(cx, link).await?;
    case.state.reply = Some(Statement { text, by: MAINTAINER.to_owned(), at: tx.now });
    case.state.reply_from = Some(link.recipient.clone());
    conclude(cx, tx, case, LogEntry::new(MAINTAINER, "replied")).await
}

pub async fn withdraw_reply(cx: &Context, link: &Link) -> Result<()> {
    let (mut tx, mut case) = open_case(cx, link.entry, &link.version, link.seen.as_ref()).await?;
    check_not_revoked(&mut tx, &case, link).await?;
    take_reply(&mut tx, &mut case).await?;
    conclude(cx, tx, case, LogEntry::new(MAINTAINER, "withdrew the reply")).await
}

/// Takes the reply out of the case and off the public page.
pub(super) async fn take_reply(tx: &mut Tx, case: &mut Case) -> Result<Statement> {
    let reply = case.state.reply.take().ok_or_else(|| Error::conflict("there is no reply"))?;
    case.state.reply_from = None;
    publish::remove_reply(tx, case).await.map(|()| reply)
}

/// Pauses publication until a reviewer rules. The grounds stay private.
pub async fn dispute(cx: &Context, link: &Link, grounds: &str) -> Result<()> {
    let grounds = input::required("the dispute", grounds, limits::ESSAY_CHARS)?;
    object(cx, link, Event::Disputed, "disputed the result", grounds).await
}

/// Asks for a longer window. Like a dispute, it pauses publication until a reviewer answers.
pub async fn ask_for_time(cx: &Context, link: &Link, reason: &str) -> Result<()> {
    object(cx, link, Event::AskedForTime, "asked for more time", input::reason(reason)?).await
}

/// Queues an evaluation of a later version. Each high flag that it no longer has is resolved.
pub async fn ask_for_rerun(cx: &Context, link: &Link, fixed_version: &str) -> Result<()> {
    let (mut tx, case) = open_as_maintainer(cx, link).await?;
    let asked = store::queue::reruns_of_a_fix(tx.db(), &case).await?.len();
    let most = cx.limits().reruns_of_a_fix;
    if asked >= most as usize {
        return Err(Error::Conflict(format!(
            "the limit of {most} reruns is reached; a reviewer can run more"
        )));
    }
    let did = queue_rerun(&mut tx, &case, Some(fixed_version)).await?;
    conclude(cx, tx, case, LogEntry::new(MAINTAINER, did)).await
}

async fn object(cx: &Context, link: &Link, event: Event, did: &str, text: String) -> Result<()> {
    let (tx, mut case) = open_as_maintainer(cx, link).await?;
    case.apply(event, tx.now)?;
    conclude(cx, tx, case, LogEntry::new(MAINTAINER, did).confidential(text)).await
}

pub(super) async fn open_as_maintainer(cx: &Context, link: &Link) -> Result<(Tx, Case)> {
    let (mut tx, case) = open_case(cx, link.entry, &link.version, link.seen.as_ref()).await?;
    check_not_revoked(&mut tx, &case, link).await?;
    let whose = format!("{} {}", link.entry, link.version);
    Throttle::hourly("messages", whose, cx.limits().messages_per_hour).spend(&mut tx).await?;
    Ok((tx, case))
}

/// The address may have been replaced since the link was looked up.
async fn check_not_revoked(tx: &mut Tx, case: &Case, link: &Link) -> Result<()> {
    let recipients = store::links::recipients(tx.db(), case).await?;
    if recipients.contains(&link.recipient) { Ok(()) } else { Err(links::unknown()) }
}
