//! Fair disclosure: a failing result is held until its maintainer has had it, and time to answer.

mod machine;

use uuid::Uuid;

pub use machine::*;

use crate::clock::days;
use crate::docket::Case;
use crate::log::{Deed, REGISTRY};
use crate::mail::letters;
use crate::standing::Standing;
use crate::store::{Tx, decode_id};
use crate::{Error, Registry, Result, Reviewer, input, maintainer, publish};

/// How long a private link outlives the window, or its own sending.
pub const LINK_DAYS: u32 = 30;

impl Registry {
    /// Approves a held result with its verdict, and queues the notice to the maintainer. The
    /// window starts when that is delivered. Approving again sends a new notice.
    pub async fn approve(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        email: &str,
    ) -> Result<()> {
        let recipient = input::email(email)?;
        let (mut tx, mut case) = self.open_case(entry, version).await?;
        let standing = Standing::load(tx.db(), &case).await?;
        let window_days = standing.window_days();
        case.apply(Event::Approved { window_days }, tx.now)?;
        if case.docket.current_verdict().is_none() {
            return Err(Error::conflict("write the verdict first: the maintainer must be sent it"));
        }
        case.docket.noticed = standing.findings();
        let link = maintainer::issue_link(self, &mut tx, &case, &recipient).await?;
        let report = standing.whole_report(tx.db()).await?;
        let letter = letters::notice(&case, &report, window_days, &link)?;
        case.docket.notice = Some(self.post().queue(&mut tx, &case, &recipient, letter).await?);
        let deed = Deed::new(by.name(), "approved the result for disclosure");
        self.conclude(tx, case, deed.confidential(recipient.to_string())).await
    }

    /// Records that a notice from the outbox folder reached the maintainer, which starts the
    /// window. `how` stays confidential.
    pub async fn record_delivery(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        how: &str,
    ) -> Result<()> {
        let how = input::required("the way it was delivered", how, crate::limits::REASON_CHARS)?;
        let (mut tx, mut case) = self.open_case(entry, version).await?;
        start_window(&mut tx, &mut case).await?;
        crate::mail::record_delivery(&mut tx, case.docket.notice).await?;
        let deed = Deed::new(by.name(), "recorded that the notice was delivered");
        self.conclude(tx, case, deed.confidential(how)).await
    }

    pub async fn extend_window(
        &self,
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
        let (mut tx, mut case) = self.open_case(entry, version).await?;
        case.apply(Event::Extended { by_days }, tx.now)?;
        prolong_links(&mut tx, &case).await?;
        let did = format!("extended the window by {by_days} days");
        self.tell_maintainer(&mut tx, &case, &did, &reason).await?;
        self.conclude(tx, case, Deed::new(by.name(), did).because(reason)).await
    }

    /// Ends a dispute. If it is upheld and a finding still stands, that needs approving again.
    /// With no dispute open, not upholding refuses a request for more time.
    pub async fn rule_on_dispute(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        upheld: bool,
        reason: &str,
    ) -> Result<()> {
        let reason = input::reason(reason)?;
        let (mut tx, mut case) = self.open_case(entry, version).await?;
        let did = match (case.docket.disclosure.disputed, upheld) {
            (true, true) => "upheld the dispute",
            (true, false) => "rejected the dispute",
            (false, _) => "refused more time",
        };
        case.apply(Event::Ruled { upheld }, tx.now)?;
        prolong_links(&mut tx, &case).await?;
        self.tell_maintainer(&mut tx, &case, did, &reason).await?;
        self.conclude(tx, case, Deed::new(by.name(), did).because(reason)).await
    }

    /// Mails a private link for any version, so that any finding can be answered at any time.
    pub async fn send_link(
        &self,
        by: &Reviewer,
        entry: Uuid,
        version: &str,
        email: &str,
    ) -> Result<()> {
        let recipient = input::email(email)?;
        let (mut tx, case) = self.open_case(entry, version).await?;
        let link = maintainer::issue_link(self, &mut tx, &case, &recipient).await?;
        prolong_links(&mut tx, &case).await?;
        self.post().queue(&mut tx, &case, &recipient, letters::link(&case, &link)).await?;
        let deed = Deed::new(by.name(), "sent the maintainer a private link");
        self.conclude(tx, case, deed.confidential(recipient.to_string())).await
    }

    /// Publishes each version whose window has ended, unless a rerun of its fix is under way.
    pub(crate) async fn end_windows(&self) -> Result<()> {
        let due = rows!(
            (String, String),
            "SELECT entry_id, version FROM versions v WHERE due_at <= $1 AND NOT EXISTS (
                 SELECT 1 FROM evaluations e
                 WHERE e.entry_id = v.entry_id AND e.fixes = v.version AND e.available_at IS NOT NULL)",
            self.now().as_millisecond()
        );
        for (entry, version) in due.fetch_all(self.db()).await? {
            let (tx, mut case) = self.open_case(decode_id(&entry)?, &version).await?;
            // Another process, or a dispute, may have come first.
            if case.apply(Event::Elapsed, tx.now).is_ok() {
                case.docket.disclosed.append(&mut case.docket.noticed);
                self.conclude(tx, case, Deed::new(REGISTRY, "ended the disclosure window")).await?;
            }
        }
        Ok(())
    }

    async fn tell_maintainer(
        &self,
        tx: &mut Tx,
        case: &Case,
        did: &str,
        reason: &str,
    ) -> Result<()> {
        let recipients = column!(
            String,
            "SELECT DISTINCT recipient FROM links WHERE entry_id = $1 AND version = $2",
            case.entry.to_string(),
            &case.version
        );
        for recipient in recipients.fetch_all(tx.db()).await? {
            let letter = letters::update(case, did, reason);
            self.post().queue(tx, case, &input::email(&recipient)?, letter).await?;
        }
        Ok(())
    }
}

/// The mail server took a message. If that is the notice that a version awaits, its window starts.
pub(crate) async fn mail_was_sent(
    tx: &mut Tx,
    entry: Uuid,
    version: &str,
    mail: Uuid,
) -> Result<()> {
    let mut case = Case::load(tx.db(), entry, version).await?;
    let is_awaited = matches!(case.docket.disclosure.stage, Stage::AwaitingDelivery { .. });
    if is_awaited && case.docket.notice == Some(mail) {
        start_window(tx, &mut case).await?;
        Deed::new(REGISTRY, "sent the notice to the maintainer").record_on(tx, &case).await?;
        publish::settle(tx, &mut case).await?;
    }
    Ok(())
}

async fn start_window(tx: &mut Tx, case: &mut Case) -> Result<()> {
    case.apply(Event::Delivered, tx.now)?;
    prolong_links(tx, case).await
}

/// Keeps the maintainer's links alive until well after the window.
async fn prolong_links(tx: &mut Tx, case: &Case) -> Result<()> {
    let Stage::Window { ends_at } = case.docket.disclosure.stage else { return Ok(()) };
    let prolong = sql!(
        "UPDATE links SET expires_at = $3 WHERE entry_id = $1 AND version = $2 AND expires_at < $3",
        case.entry.to_string(),
        &case.version,
        (ends_at.max(tx.now) + days(LINK_DAYS)).as_millisecond()
    );
    prolong.execute(tx.db()).await?;
    Ok(())
}
