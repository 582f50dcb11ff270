//! Builders' accounts. A link sent by mail is the only way in.

use jiff::Timestamp;

use super::{PATH, SIGN_IN_PATH, address_hash, limits, mailbox_hash};
use crate::accounts::cookie_value;
use crate::clock::from_stored;
use crate::mail::letters;
use crate::store::Tx;
use crate::throttle::Throttle;
use crate::{Client, Error, Registry, Result, input, token};

const COOKIE: &str = "builder";

/// Proof of a signed-in builder. In a handler of a builder's route it is an extractor.
#[derive(Debug, Clone)]
pub struct Builder {
    pub(super) id: i64,
    pub(super) mailbox_hash: String,
    pub joined_at: Timestamp,
    session: String,
}

impl Builder {
    /// Every form that a builder posts carries this in a field called `csrf`.
    pub fn csrf_token(&self) -> String {
        token::csrf(&self.session)
    }
}

impl Registry {
    /// Mails a link that leads on to `next`. It does the same whether or not there is an account.
    pub async fn send_sign_in_link(&self, client: Client, email: &str, next: &str) -> Result<()> {
        self.ratings()?;
        let address = input::email(email)?;
        let is_ours = next.starts_with(&format!("{PATH}/"))
            && next.len() <= crate::limits::ADDRESS_BYTES
            && next.bytes().all(|byte| byte.is_ascii_graphic());
        let (secret, mailbox) = (token::secret(), mailbox_hash(&address));
        let (mut tx, most) = (self.begin().await?, self.limits());
        for throttle in [
            Throttle::hourly("sign-in links", client.network(), most.links_per_network()),
            Throttle::hourly("links to one address", mailbox.clone(), most.links_per_hour),
        ] {
            throttle.spend(&mut tx).await?;
        }
        let insert = sql!(
            "INSERT INTO builder_links (token_hash, address_hash, mailbox_hash, next_path, expires_at)
             VALUES ($1, $2, $3, $4, $5)",
            token::hash(&secret),
            address_hash(&address),
            mailbox,
            if is_ours { next } else { PATH },
            (tx.now + limits::LINK).as_millisecond()
        );
        insert.execute(tx.db()).await?;
        self.commit(tx).await?;
        let link = self.settings().url(&format!("{SIGN_IN_PATH}/{secret}"));
        self.send_now(&address, letters::sign_in(&link, limits::LINK)).await
    }

    /// Spends a link, making the account if it is new. Gives the session and the page to go to.
    pub async fn redeem_sign_in_link(&self, secret: &str) -> Result<(Builder, String)> {
        self.ratings()?;
        let mut tx = self.begin().await?;
        let link = rows!(
            (String, String, String),
            "DELETE FROM builder_links WHERE token_hash = $1 AND expires_at > $2
             RETURNING address_hash, mailbox_hash, next_path",
            token::hash(secret),
            tx.now_ms()
        );
        let spent = || Error::NotFound("this link has been used or has expired".to_owned());
        let (address, mailbox_hash, next) =
            link.fetch_all(tx.db()).await?.pop().ok_or_else(spent)?;
        let join = sql!(
            "INSERT INTO builders (id, address_hash, mailbox_hash, joined_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (address_hash) DO NOTHING",
            tx.next("builders", "id").await?,
            &address,
            &mailbox_hash,
            tx.now_ms()
        );
        join.execute(tx.db()).await?;
        let account = rows!(
            (i64, i64),
            "SELECT id, joined_at FROM builders WHERE address_hash = $1",
            &address
        );
        let (id, joined_at) = account.fetch_one(tx.db()).await?;
        let joined_at = from_stored(joined_at);
        let builder = Builder { id, mailbox_hash, joined_at, session: token::secret() };
        let start = sql!(
            "INSERT INTO builder_sessions (token_hash, builder, expires_at) VALUES ($1, $2, $3)",
            token::hash(&builder.session),
            id,
            (tx.now + limits::SESSION).as_millisecond()
        );
        start.execute(tx.db()).await?;
        self.commit(tx).await.map(|()| (builder, next))
    }

    /// The builder whose unexpired session is in this `Cookie` header.
    pub async fn builder(&self, cookies: &str) -> Result<Option<Builder>> {
        let Some(session) = cookie_value(cookies, COOKIE) else { return Ok(None) };
        let row = rows!(
            (i64, String, i64),
            "SELECT b.id, b.mailbox_hash, b.joined_at FROM builder_sessions s
             JOIN builders b ON b.id = s.builder WHERE s.token_hash = $1 AND s.expires_at > $2",
            token::hash(session),
            self.now().as_millisecond()
        );
        Ok(row.fetch_optional(self.db()).await?.map(|(id, mailbox_hash, joined_at)| Builder {
            id,
            mailbox_hash,
            joined_at: from_stored(joined_at),
            session: session.to_owned(),
        }))
    }

    /// The `Set-Cookie` value that keeps a session, or with `None` drops it.
    pub fn builder_cookie(&self, builder: Option<&Builder>) -> String {
        self.cookie(
            COOKIE,
            PATH,
            builder.map(|builder| (builder.session.as_str(), limits::SESSION)),
        )
    }

    pub async fn sign_out_builder(&self, builder: &Builder) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM builder_sessions WHERE token_hash = $1", token::hash(&builder.session))
            .execute(tx.db())
            .await?;
        self.commit(tx).await
    }

    /// Removes the account with its ratings, notes, sessions and links.
    pub async fn delete_builder(&self, builder: &Builder) -> Result<()> {
        let mut tx = self.begin_as(builder).await?;
        for statement in [
            "DELETE FROM ratings WHERE builder = $1",
            "DELETE FROM notes WHERE builder = $1",
            "DELETE FROM builder_sessions WHERE builder = $1",
            "DELETE FROM builder_links
             WHERE address_hash = (SELECT address_hash FROM builders WHERE id = $1)",
            "DELETE FROM builders WHERE id = $1",
        ] {
            sql!(statement, builder.id).execute(tx.db()).await?;
        }
        self.commit(tx).await
    }

    /// The account may have been deleted since the request began, and its id given to another.
    pub(super) async fn begin_as(&self, builder: &Builder) -> Result<Tx> {
        self.ratings()?;
        let mut tx = self.begin().await?;
        let session = token::hash(&builder.session);
        let live = sql!("SELECT 1 FROM builder_sessions WHERE token_hash = $1", session);
        match live.fetch_optional(tx.db()).await? {
            Some(_) => Ok(tx),
            None => Err(Error::Denied("you are signed out".to_owned())),
        }
    }
}
