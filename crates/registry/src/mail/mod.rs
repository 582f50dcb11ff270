//! Mail is stored in the transaction that calls for it, and sent afterwards, at least once.

pub(crate) mod letters;

use std::path::PathBuf;
use std::time::Duration;

use jiff::SignedDuration;
use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use sqlx::AnyConnection;
use tokio::io::AsyncWriteExt;
use uuid::Uuid;
use verdict_report::visible;

use crate::docket::Case;
use crate::store::{Tx, decode_id, private_folder};
use crate::{Error, Registry, Result, Settings, disclosure, input, limits, token};
use letters::Letter;

const SENDING_TIME: Duration = Duration::from_secs(50);
/// The pause before a message is tried again. It doubles with each attempt, and is longer than
/// sending can take, so that it also keeps other processes off the message.
const FIRST_PAUSE: SignedDuration = SignedDuration::from_mins(1);

/// A message about a version, as a reviewer sees it.
#[derive(Debug, Clone)]
pub struct Mail {
    pub recipient: String,
    pub subject: String,
    pub state: MailState,
    /// Why the last attempt failed.
    pub trouble: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MailState {
    Waiting,
    /// There is no mail server, or it would not take the message. Someone must send this file.
    InOutbox(PathBuf),
    Delivered,
}

pub(crate) struct Post {
    from: Mailbox,
    smtp: Option<AsyncSmtpTransport<Tokio1Executor>>,
}

#[derive(sqlx::FromRow)]
struct Waiting {
    id: String,
    entry_id: String,
    version: String,
    recipient: String,
    message: String,
    attempts: i64,
}

enum Unsent {
    NoServer,
    /// Trying again could help.
    Passing(String),
    Refused(String),
}

impl Post {
    pub fn new(settings: &Settings) -> Result<Self> {
        let from = settings.mail_from.parse().map_err(|_| {
            Error::invalid("the sender of mail is not of the form name@host or Name <name@host>")
        })?;
        let smtp = settings.smtp.as_deref().map(AsyncSmtpTransport::<Tokio1Executor>::from_url);
        let smtp = smtp.transpose().map_err(|_| {
            Error::invalid(
                "the mail server's URL is not of the form smtp[s]://[USER:PASSWORD@]HOST[:PORT]",
            )
        })?;
        Ok(Self { from, smtp: smtp.map(|builder| builder.build()) })
    }

    pub async fn queue(
        &self,
        tx: &mut Tx,
        case: &Case,
        to: &Address,
        letter: Letter,
    ) -> Result<Uuid> {
        let id = token::id();
        let insert = sql!(
            "INSERT INTO mail (id, seq, entry_id, version, recipient, subject, message, state,
             attempts, available_at) VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', 0, $8)",
            id.to_string(),
            tx.next("mail", "seq").await?,
            case.entry.to_string(),
            &case.version,
            to.to_string(),
            letter.subject.clone(),
            letter.format(id, &self.from, to, tx.now)?,
            tx.now_ms()
        );
        insert.execute(tx.db()).await?;
        Ok(id)
    }

    async fn send(&self, recipient: &str, message: &str) -> Result<(), Unsent> {
        let smtp = self.smtp.as_ref().ok_or(Unsent::NoServer)?;
        let envelope = input::email(recipient)
            .and_then(|to| {
                Envelope::new(Some(self.from.email.clone()), vec![to]).map_err(Error::internal)
            })
            .map_err(|error| Unsent::Refused(error.to_string()))?;
        match tokio::time::timeout(SENDING_TIME, smtp.send_raw(&envelope, message.as_bytes())).await
        {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) if error.is_permanent() => Err(Unsent::Refused(error.to_string())),
            Ok(Err(error)) => Err(Unsent::Passing(error.to_string())),
            Err(_) => Err(Unsent::Passing("the mail server did not answer in time".to_owned())),
        }
    }
}

impl Registry {
    pub(crate) async fn send_mail(&self) -> Result<()> {
        while let Some(mail) = self.claim_mail().await? {
            let id = decode_id(&mail.id)?;
            let most = self.limits().mail_attempts;
            let (state, trouble) = match self.post().send(&mail.recipient, &mail.message).await {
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
                write_to_outbox(self.settings(), id, &mail.message).await?;
            }
            tracing::info!(mail = %id, state, trouble, "mail");
            let mut tx = self.begin().await?;
            mark(&mut tx, id, state, trouble).await?;
            if state == "delivered" {
                disclosure::mail_was_sent(&mut tx, decode_id(&mail.entry_id)?, &mail.version, id)
                    .await?;
            }
            self.commit(tx).await?;
        }
        Ok(())
    }

    /// For a message that someone is waiting for, and that is not worth keeping: one attempt.
    pub(crate) async fn send_now(&self, to: &Address, letter: Letter) -> Result<()> {
        let (id, post) = (token::id(), self.post());
        let message = letter.format(id, &post.from, to, self.now())?;
        match post.send(to.as_ref(), &message).await {
            Ok(()) => Ok(()),
            Err(Unsent::NoServer) => write_to_outbox(self.settings(), id, &message).await,
            Err(Unsent::Passing(trouble)) => Err(Error::Internal(trouble)),
            Err(Unsent::Refused(_)) => Err(Error::invalid("the mail server refused the message")),
        }
    }

    async fn claim_mail(&self) -> Result<Option<Waiting>> {
        let now = self.now().as_millisecond();
        let next = rows!(
            Waiting,
            "SELECT id, entry_id, version, recipient, message, attempts FROM mail
             WHERE available_at <= $1 ORDER BY available_at, seq LIMIT 1",
            now
        );
        let Some(mail) = next.fetch_optional(self.db()).await? else { return Ok(None) };
        let mut tx = self.begin().await?;
        let pause = FIRST_PAUSE * (1 << mail.attempts.min(self.limits().mail_attempts.into()));
        let take = sql!(
            "UPDATE mail SET attempts = attempts + 1, available_at = $3 WHERE id = $1 AND available_at <= $2",
            &mail.id,
            now,
            (tx.now + pause).as_millisecond()
        );
        let is_ours = take.execute(tx.db()).await?.rows_affected() == 1;
        self.commit(tx).await.map(|()| is_ours.then_some(mail))
    }
}

async fn mark(tx: &mut Tx, id: Uuid, state: &str, trouble: Option<String>) -> Result<()> {
    let update = sql!(
        "UPDATE mail SET state = $2, trouble = $3,
             message = CASE WHEN $2 = 'waiting' THEN message END,
             available_at = CASE WHEN $2 = 'waiting' THEN available_at END
         WHERE id = $1 AND state <> 'delivered'",
        id.to_string(),
        state,
        trouble.map(|trouble| visible(&trouble, limits::REASON_CHARS))
    );
    update.execute(tx.db()).await?;
    Ok(())
}

/// A reviewer says that the notice arrived, which it cannot have unless it has left.
pub(crate) async fn record_delivery(tx: &mut Tx, notice: Option<Uuid>) -> Result<()> {
    let id = notice.unwrap_or_default();
    let in_outbox =
        sql!("SELECT 1 FROM mail WHERE id = $1 AND state = 'in_outbox'", id.to_string());
    if in_outbox.fetch_optional(tx.db()).await?.is_none() {
        return Err(Error::conflict(
            "the notice is not in the outbox folder: it is still being sent",
        ));
    }
    mark(tx, id, "delivered", None).await
}

pub(crate) async fn about(
    db: &mut AnyConnection,
    case: &Case,
    settings: &Settings,
) -> Result<Vec<Mail>> {
    let rows = rows!(
        (String, String, String, String, Option<String>),
        "SELECT id, recipient, subject, state, trouble FROM mail
         WHERE entry_id = $1 AND version = $2 ORDER BY seq",
        case.entry.to_string(),
        &case.version
    );
    let read = |(id, recipient, subject, state, trouble): (String, _, _, String, _)| {
        let state = match state.as_str() {
            "delivered" => MailState::Delivered,
            "in_outbox" => MailState::InOutbox(outbox_file(settings, decode_id(&id)?)),
            _ => MailState::Waiting,
        };
        Ok(Mail { recipient, subject, state, trouble })
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}

fn outbox_file(settings: &Settings, id: Uuid) -> PathBuf {
    settings.outbox().join(format!("{id}.eml"))
}

async fn write_to_outbox(settings: &Settings, id: Uuid, message: &str) -> Result<()> {
    private_folder(&settings.outbox())?;
    let path = outbox_file(settings, id);
    let draft = path.with_extension("part");
    let write = async {
        let mut file = tokio::fs::File::create(&draft).await?;
        file.write_all(message.as_bytes()).await?;
        file.sync_all().await?;
        tokio::fs::rename(&draft, &path).await?;
        tokio::fs::File::open(settings.outbox()).await?.sync_all().await
    };
    write.await.map_err(Error::file(&path))
}
