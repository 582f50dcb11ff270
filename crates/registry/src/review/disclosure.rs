//! Fair disclosure: a failing result is held until its maintainer has had it, and time to answer.

use uuid::Uuid;

use super::links::{issue_link, prolong_links};
use super::outbox;
use super::settle::{conclude, open_case, settle};
use crate::context::Context;
use crate::mail::letters;
use crate::model::actors::REGISTRY;
use crate::model::case::Case;
use crate::model::disclosure::{Event, LONGEST_EXTENSION_DAYS, Stage};
use crate::model::input;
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
    let (mut tx, mut case) = open_case(cx, entry, version).await?;
    let assessment = store::evaluations::assess(tx.db(), &case).await?;
    let window_days = assessment.window_days();
    case.apply(Event::Approved { window_days }, tx.now)?;
    if case.state.current_verdict().is_none() {
        return Err(Error::conflict("write the verdict first: the maintainer must be sent it"));
    }
    case.state.noticed = assessment.findings();
    let link = issue_link(cx, &mut tx, &case, &recipient).await?;
    let report = store::evaluations::whole_report(tx.db(), &assessment).await?;
    let letter = letters::notice(&case, &report, window_days, &link)?;
    case.state.notice = Some(outbox::queue(cx, &mut tx, &case, &recipient, letter).await?);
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
    let (mut tx, mut case) = open_case(cx, entry, version).await?;
    start_window(&mut tx, &mut case).await?;
    outbox::record_delivery(&mut tx, case.state.notice).await?;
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
    let (mut tx, mut case) = open_case(cx, entry, version).await?;
    case.apply(Event::Extended { by_days }, tx.now)?;
    prolong_links(&mut tx, &case).await?;
    let did = format!("extended the window by {by_days} days");
    tell_maintainer(cx, &mut tx, &case, &did, &reason).await?;
    conclude(cx, tx, case, LogEntry::new(by.name(), did).because(reason)).await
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
    let (mut tx, mut case) = open_case(cx, entry, version).await?;
    let did = match (case.state.disclosure.disputed, upheld) {
        (true, true) => "upheld the dispute",
        (true, false) => "rejected the dispute",
        (false, _) => "refused more time",
    };
    case.apply(Event::Ruled { upheld }, tx.now)?;
    prolong_links(&mut tx, &case).await?;
    tell_maintainer(cx, &mut tx, &case, did, &reason).await?;
    conclude(cx, tx, case, LogEntry::new(by.name(), did).because(reason)).await
}

/// Mails a private link for any version, so that any finding can be answered at any time.
pub async fn send_link(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    email: &str,
) -> Result<()> {
    let recipient = input::email(email)?;
    let (mut tx, case) = open_case(cx, entry, version).await?;
    let link = issue_link(cx, &mut tx, &case, &recipient).await?;
    prolong_links(&mut tx, &case).await?;
    outbox::queue(cx, &mut tx, &case, &recipient, letters::link(&case, &link)).await?;
    let act = LogEntry::new(by.name(), "sent the maintainer a private link");
    conclude(cx, tx, case, act.confidential(recipient.to_string())).await
}

/// Publishes each version whose window has ended, unless a rerun of its fix is under way.
pub(crate) async fn end_windows(cx: &Context) -> Result<()> {
    for (entry, version) in store::cases::due(cx.db(), cx.now()).await? {
        let (tx, mut case) = open_case(cx, entry, &version).await?;
        // Another process, or a dispute, may have come first.
        if case.apply(Event::Elapsed, tx.now).is_ok() {
            case.state.disclosed.append(&mut case.state.noticed);
            conclude(cx, tx, case, LogEntry::new(REGISTRY, "ended the disclosure window")).await?;
        }
    }
    Ok(())
}

async fn tell_maintainer(
    cx: &Context,
    tx: &mut Tx,
    case: &Case,
    did: &str,
    reason: &str,
) -> Result<()> {
    for recipient in store::links::recipients(tx.db(), case).await? {
        let letter = letters::update(case, did, reason);
        outbox::queue(cx, tx, case, &input::email(&recipient)?, letter).await?;
    }
    Ok(())
}

/// The mail server took a message. If that is the notice that a version awaits, its window starts.
pub(crate) async fn mail_was_sent(
    tx: &mut Tx,
    entry: Uuid,
    version: &str,
    mail: Uuid,
) -> Result<()> {
    let mut case = store::cases::load(tx.db(), entry, version).await?;
    let is_awaited = matches!(case.state.disclosure.stage, Stage::AwaitingDelivery { .. });
    if is_awaited && case.state.notice == Some(mail) {
        start_window(tx, &mut case).await?;
        LogEntry::new(REGISTRY, "sent the notice to the maintainer").record_on(tx, &case).await?;
        settle(tx, &mut case).await?;
    }
    Ok(())
}

async fn start_window(tx: &mut Tx, case: &mut Case) -> Result<()> {
    case.apply(Event::Delivered, tx.now)?;
    prolong_links(tx, case).await
}
