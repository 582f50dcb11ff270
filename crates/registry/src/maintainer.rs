//! What a maintainer can do through a private link, with no account.

use jiff::Timestamp;
use lettre::Address;
use uuid::Uuid;

use crate::clock::{days, from_stored};
use crate::disclosure::{Event, LINK_DAYS};
use crate::docket::Case;
use crate::log::{Deed, MAINTAINER};
use crate::review::{CaseFile, case_file};
use crate::standing::Standing;
use crate::store::{Tx, decode_id};
use crate::throttle::Throttle;
use crate::wire::Statement;
use crate::{Error, Launch, Registry, Result, Target, input, limits, queue, token};

/// Where the site serves a private link. The token follows after a slash.
pub const PATH: &str = "/maintainer";

/// Proof of an unexpired link to one version. In a handler of a maintainer's route it is an
/// extractor.
#[derive(Debug, Clone)]
pub struct Link {
    entry: Uuid,
    version: String,
    path: String,
    expires_at: Timestamp,
}

impl Link {
    /// The private page's own path, token and all.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn expires_at(&self) -> Timestamp {
        self.expires_at
    }
}

impl Registry {
    pub async fn link(&self, secret: &str) -> Result<Link> {
        let row = rows!(
            (String, String, i64),
            "SELECT entry_id, version, expires_at FROM links WHERE token_hash = $1 AND expires_at > $2",
            token::hash(secret),
            self.now().as_millisecond()
        );
        let unknown = || Error::NotFound("this link is unknown or has expired".to_owned());
        let (entry, version, expires_at) =
            row.fetch_optional(self.db()).await?.ok_or_else(unknown)?;
        let path = format!("{PATH}/{secret}");
        Ok(Link { entry: decode_id(&entry)?, version, path, expires_at: from_stored(expires_at) })
    }

    pub async fn case_file(&self, link: &Link) -> Result<CaseFile> {
        let mut db = self.store().snapshot().await?;
        let case = Case::load(&mut db, link.entry, &link.version).await?;
        case_file(self, &mut db, &case).await
    }

    /// Writes or replaces the reply that is published beside the verdict.
    pub async fn reply(&self, link: &Link, text: &str) -> Result<()> {
        let text = input::required("the reply", text, limits::ESSAY_CHARS)?;
        let (tx, mut case) = self.open_as_maintainer(link).await?;
        case.docket.reply = Some(Statement { text, by: MAINTAINER.to_owned(), at: tx.now });
        self.conclude(tx, case, Deed::new(MAINTAINER, "replied")).await
    }

    /// Pauses publication until a reviewer rules. The grounds stay private.
    pub async fn dispute(&self, link: &Link, grounds: &str) -> Result<()> {
        let grounds = input::required("the dispute", grounds, limits::ESSAY_CHARS)?;
        self.object(link, Event::Disputed, "disputed the result", grounds).await
    }

    /// Asks for a longer window. Like a dispute, it pauses publication until a reviewer answers.
    pub async fn ask_for_time(&self, link: &Link, reason: &str) -> Result<()> {
        self.object(link, Event::AskedForTime, "asked for more time", input::reason(reason)?).await
    }

    /// Queues an evaluation of a later version. Each high flag that it no longer has is resolved.
    pub async fn ask_for_rerun(&self, link: &Link, fixed_version: &str) -> Result<()> {
        let (mut tx, case) = self.open_as_maintainer(link).await?;
        let asked = column!(
            i64,
            "SELECT COUNT(*) FROM evaluations WHERE entry_id = $1 AND fixes = $2",
            case.entry.to_string(),
            &case.version
        );
        let most = self.limits().reruns_of_a_fix;
        if asked.fetch_one(tx.db()).await? >= most.into() {
            return Err(Error::Conflict(format!(
                "the limit of {most} reruns is reached; a reviewer can run more"
            )));
        }
        let did = queue_rerun(&mut tx, &case, Some(fixed_version)).await?;
        self.conclude(tx, case, Deed::new(MAINTAINER, did)).await
    }

    async fn object(&self, link: &Link, event: Event, did: &str, text: String) -> Result<()> {
        let (tx, mut case) = self.open_as_maintainer(link).await?;
        case.apply(event, tx.now)?;
        self.conclude(tx, case, Deed::new(MAINTAINER, did).confidential(text)).await
    }

    async fn open_as_maintainer(&self, link: &Link) -> Result<(Tx, Case)> {
        let (mut tx, case) = self.open_case(link.entry, &link.version).await?;
        let whose = format!("{} {}", link.entry, link.version);
        Throttle::hourly("messages", whose, self.limits().messages_per_hour).spend(&mut tx).await?;
        Ok((tx, case))
    }
}

/// Gives the link's address. Anyone else's links stop working, and their unsent mail is dropped.
pub(crate) async fn issue_link(
    registry: &Registry,
    tx: &mut Tx,
    case: &Case,
    recipient: &Address,
) -> Result<String> {
    crate::ratings::record_maintainer(tx, case.entry, recipient).await?;
    let (entry, recipient, secret) =
        (case.entry.to_string(), recipient.to_string(), token::secret());
    sql!(
        "DELETE FROM links WHERE entry_id = $1 AND version = $2 AND recipient <> $3",
        &entry,
        &case.version,
        &recipient
    )
    .execute(tx.db())
    .await?;
    let unsend = sql!(
        "DELETE FROM mail WHERE entry_id = $1 AND version = $2 AND recipient <> $3 AND state = 'waiting'",
        &entry,
        &case.version,
        &recipient
    );
    unsend.execute(tx.db()).await?;
    let insert = sql!(
        "INSERT INTO links (token_hash, entry_id, version, recipient, expires_at) VALUES ($1, $2, $3, $4, $5)",
        token::hash(&secret),
        &entry,
        &case.version,
        &recipient,
        (tx.now + days(LINK_DAYS)).as_millisecond()
    );
    insert.execute(tx.db()).await?;
    Ok(registry.settings().url(&format!("{PATH}/{secret}")))
}

/// Queues the version again, or a later one, started the same way. Gives the words for the log.
pub(crate) async fn queue_rerun(
    tx: &mut Tx,
    case: &Case,
    fixed_version: Option<&str>,
) -> Result<&'static str> {
    let launch = Standing::load(tx.db(), case).await?.launch;
    let Some(fixed) = fixed_version.map(str::trim) else {
        return queue::enqueue(tx, &launch, None).await.map(|()| "asked for a rerun");
    };
    let is_later = case.target.compare(fixed, &case.version).is_some_and(|order| order.is_gt());
    if !is_later && !matches!(case.target, Target::Remote { .. }) {
        return Err(Error::Invalid(format!(
            "name a released version that is later than {}",
            case.version
        )));
    }
    let launch = Launch { target: launch.target.at(fixed)?, ..launch };
    // The log leaves out which version, since that one may be held.
    queue::enqueue(tx, &launch, Some(&case.version)).await.map(|()| "asked for a rerun of a fix")
}
