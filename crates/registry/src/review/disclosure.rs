//! Fair disclosure: a failing result is held until its maintainer has had it, and time to answer.

use uuid::Uuid;

use super::settle::{conclude, open_case, settle, withdraw_notice};
use super::{links, outbox};
use crate::context::Context;
use crate::mail::letters;
use crate::model::actors::REGISTRY;
use crate::model::clock::days;
use crate::model::disclosure::{Event, LONGEST_EXTENSION_DAYS};
use crate::model::input;
use crate::model::json::decode_id;
use crate::model::mail::MailState;
use crate::store::{LogEntry, Tx};
use crate::{Error, Result, Reviewer, store};

/// Approves a held result with its verdict, and queues the notice to the maintainer. The
/// window starts when that is delivered. Approving again sends a new notice.
pub async fn approve(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    email: &str,
) -> Result<()> {
    let recipient = input::email(email)?;
    let (mut tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    let assessment = store::evaluations::assess(tx.db(), &case).await?;
    let findings = assessment.findings();
    if findings.beyond(&case.state.disclosed).is_empty() {
        return Err(Error::conflict("no finding is left to disclose"));
    }
    if case.state.current_verdict().is_none() {
        return Err(Error::conflict("write the verdict first: the maintainer must be sent it"));
    }
    let window_days = findings.window_days();
    case.apply(Event::Approved { window_days }, tx.now)?;
    withdraw_notice(&mut tx, &mut case).await?;
    links::revoke_others(cx, &mut tx, &mut case, &[recipient.as_ref()]).await?;
    let link = links::issue(cx, &mut tx, &case, &recipient).await?;
    let report = store::evaluations::whole_report(tx.db(), &assessment).await?;
    let letter = letters::notice(&case, &report, window_days, &link)?;
    let mail = outbox::queue(cx, &mut tx, &case, &recipient, letter).await?;
    case.state.give_notice(mail, findings);
    let act = LogEntry::new(by.name(), "approved the result for disclosure");
    conclude(cx, tx, case, act.confidential(recipient.to_string())).await
}

/// Records that a notice from the outbox folder reached the maintainer, which starts the
/// window. `how` stays confidential.
pub async fn record_delivery(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    how: &str,
) -> Result<()> {
    let how = input::required("the way it was delivered", how, crate::model::limits::REASON_CHARS)?;
    let (mut tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    case.apply(Event::Delivered, tx.now)?;
    outbox::mark_delivered(cx, &mut tx, &case, case.state.notice).await?;
    let act = LogEntry::new(by.name(), "recorded that the notice was delivered");
    conclude(cx, tx, case, act.confidential(how)).await
}

pub async fn extend_window(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    by_days: u32,
    reason: &str,
) -> Result<()> {
    let reason = input::reason(reason)?;
    if !(1..=LONGEST_EXTENSION_DAYS).contains(&by_days) {
        return Err(Error::Invalid(format!(
            "an extension is of 1 to {LONGEST_EXTENSION_DAYS} days"
        )));
    }
    let (tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    case.apply(Event::Extended { by_days }, tx.now)?;
    let did = format!("extended the window by {by_days} days");
    let act = LogEntry::new(by.name(), &did).because(reason.clone());
    outbox::conclude_and_tell(cx, tx, case, act, &did, &reason).await
}

/// Ends a dispute. If it is upheld and a finding still stands, that needs approving again.
/// With no dispute open, not upholding refuses a request for more time.
pub async fn rule_on_dispute(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    upheld: bool,
    reason: &str,
) -> Result<()> {
    let reason = input::reason(reason)?;
    let (tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    let did = match (case.state.disclosure.disputed, upheld) {
        (true, true) => "upheld the dispute",
        (true, false) => "rejected the dispute",
        (false, _) => "refused more time",
    };
    case.apply(Event::Ruled { upheld }, tx.now)?;
    let act = LogEntry::new(by.name(), did).because(reason.clone());
    outbox::conclude_and_tell(cx, tx, case, act, did, &reason).await
}

/// Mails a private link for any version, so that any finding can be answered at any time.
/// Other addresses lose theirs, but for one that a notice is still on its way to.
pub async fn send_link(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    email: &str,
) -> Result<()> {
    let recipient = input::email(email)?;
    let (mut tx, mut case) = open_case(cx, entry, version, by.seen()).await?;
    let messages = store::mail::about(tx.db(), &case, cx.settings()).await?;
    let notice = messages.iter().find(|message| message.is_notice).map(|message| &message.mail);
    let mut kept = vec![recipient.as_ref()];
    match notice.filter(|notice| !notice.recipient.eq_ignore_ascii_case(recipient.as_ref())) {
        // Whoever had the notice can no longer answer it, and this address has not had it.
        Some(notice) if notice.state == MailState::Delivered => {
            withdraw_notice(&mut tx, &mut case).await?
        }
        notice => kept.extend(notice.map(|notice| notice.recipient.as_str())),
    }
    links::revoke_others(cx, &mut tx, &mut case, &kept).await?;
    let link = links::issue(cx, &mut tx, &case, &recipient).await?;
    outbox::queue(cx, &mut tx, &case, &recipient, letters::link(&case, &link)).await?;
    let act = LogEntry::new(by.name(), "sent the maintainer a private link");
    conclude(cx, tx, case, act.confidential(recipient.to_string())).await
}

/// Publishes each version whose window has ended, unless a rerun of its fix is under way.
pub(crate) async fn end_windows(cx: &Context) -> Result<()> {
    for (entry, version) in store::cases::due(cx.db(), cx.now()).await? {
        let (tx, mut case) = open_case(cx, entry, &version, None).await?;
        // Another process, or a dispute, may have come first.
        if case.apply(Event::Elapsed, tx.now).is_ok() {
            case.state.disclosed.add(case.state.noticed.clone());
            conclude(cx, tx, case, LogEntry::new(REGISTRY, "ended the disclosure window")).await?;
        }
    }
    Ok(())
}

/// The mail server took a message. If that is the notice that its version awaits, the window starts.
pub async fn mail_was_sent(tx: &mut Tx, mail: &store::mail::Waiting) -> Result<()> {
    let mut case = store::cases::load(tx.db(), decode_id(&mail.entry_id)?, &mail.version).await?;
    if case.state.notice == Some(decode_id(&mail.id)?)
        && case.apply(Event::Delivered, tx.now).is_ok()
    {
        LogEntry::new(REGISTRY, "sent the notice to the maintainer").record_on(tx, &case).await?;
    } else if let Some(window_days) = mail.window_days {
        // It was withdrawn while it was being sent. What it promises holds all the same.
        case.state.disclosure = case.state.disclosure.promising(tx.now + days(window_days as u32));
    } else {
        return Ok(());
    }
    settle(tx, &mut case).await.map(drop)
}
