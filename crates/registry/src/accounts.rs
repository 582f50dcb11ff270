//! Reviewers' accounts and sessions.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use jiff::SignedDuration;
use tokio::sync::Semaphore;

use crate::log::{Deed, MAINTAINER, OPERATOR, REGISTRY};
use crate::throttle::Throttle;
use crate::{Client, Error, Registry, Result, limits, token};

const COOKIE: &str = "session";
const NAME_CHARS: usize = 64;

/// A hash takes a core and 19 MiB, so a crowd of sign-ins must queue.
static HASHERS: Semaphore = Semaphore::const_new(2);

/// Proof of a signed-in reviewer. In a handler of a reviewer's route it is an extractor.
#[derive(Debug, Clone)]
pub struct Reviewer {
    name: String,
    session: String,
}

impl Reviewer {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every form that a reviewer posts carries this in a field called `csrf`.
    pub fn csrf_token(&self) -> String {
        token::csrf(&self.session)
    }
}

impl Registry {
    /// For the operator: makes an account, or replaces its password and ends its sessions.
    pub async fn set_reviewer(&self, name: &str, password: &str) -> Result<()> {
        let name = account_name(name).ok_or_else(|| {
            Error::Invalid(format!(
                "a reviewer's name is 1 to {NAME_CHARS} letters, digits, dots, hyphens or \
                 underscores, and not {MAINTAINER}, {OPERATOR} or {REGISTRY}"
            ))
        })?;
        if password.chars().count() < limits::SHORTEST_PASSWORD {
            return Err(Error::Invalid(format!(
                "a password has at least {} characters",
                limits::SHORTEST_PASSWORD
            )));
        }
        let password = password.to_owned();
        let hash = hashing(move || Argon2::default().hash_password(password.as_bytes())).await?;
        let hash = hash.map_err(Error::internal)?.to_string();
        let mut tx = self.begin().await?;
        sql!("DELETE FROM sessions WHERE reviewer = $1", &name).execute(tx.db()).await?;
        let upsert = sql!(
            "INSERT INTO reviewers (name, password_hash) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET password_hash = $2",
            &name,
            hash
        );
        upsert.execute(tx.db()).await?;
        Deed::new(OPERATOR, format!("set the password of {name}")).record(&mut tx, None).await?;
        self.commit(tx).await
    }

    /// For the operator: ends an account and its sessions. Its acts stay in the log.
    pub async fn remove_reviewer(&self, name: &str) -> Result<()> {
        let name = account_name(name).unwrap_or_default();
        let mut tx = self.begin().await?;
        sql!("DELETE FROM sessions WHERE reviewer = $1", &name).execute(tx.db()).await?;
        let removed = sql!("DELETE FROM reviewers WHERE name = $1", &name).execute(tx.db()).await?;
        if removed.rows_affected() == 0 {
            return Err(Error::no_such("reviewer"));
        }
        Deed::new(OPERATOR, format!("removed the reviewer {name}")).record(&mut tx, None).await?;
        self.commit(tx).await
    }

    /// Starts a session. Send the reviewer `session_cookie`.
    pub async fn sign_in(&self, client: Client, name: &str, password: &str) -> Result<Reviewer> {
        let name = account_name(name).unwrap_or_default();
        let throttle =
            |what, whose, most| Throttle { what, whose, most, period: limits::SIGN_IN_PERIOD };
        let throttles = [
            throttle("failed sign-ins", client.network(), self.limits().failed_sign_ins),
            throttle(
                "failed sign-ins to one account",
                name.clone(),
                self.limits().failed_sign_ins_to_an_account(),
            ),
        ];
        // Counted before the check, so that guesses sent together cannot slip through.
        let mut tx = self.begin().await?;
        for throttle in &throttles {
            throttle.spend(&mut tx).await?;
        }
        let stored = column!(String, "SELECT password_hash FROM reviewers WHERE name = $1", &name);
        let stored = stored.fetch_optional(tx.db()).await?;
        self.commit(tx).await?;

        let wrong = || Error::Denied("the name or the password is wrong".to_owned());
        let (password, hash) = (password.to_owned(), stored.clone());
        if !hashing(move || is_right(&password, hash.as_deref())).await? {
            return Err(wrong());
        }
        let reviewer = Reviewer { name, session: token::secret() };
        let mut tx = self.begin().await?;
        for throttle in &throttles {
            throttle.refund(&mut tx).await?;
        }
        let start = sql!(
            "INSERT INTO sessions (token_hash, reviewer, expires_at)
             SELECT $1, name, $2 FROM reviewers WHERE name = $3 AND password_hash = $4",
            token::hash(&reviewer.session),
            (tx.now + limits::SESSION).as_millisecond(),
            &reviewer.name,
            stored
        );
        if start.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(wrong());
        }
        self.commit(tx).await.map(|()| reviewer)
    }

    pub async fn sign_out(&self, reviewer: &Reviewer) -> Result<()> {
        let mut tx = self.begin().await?;
        sql!("DELETE FROM sessions WHERE token_hash = $1", token::hash(&reviewer.session))
            .execute(tx.db())
            .await?;
        self.commit(tx).await
    }

    /// The `Set-Cookie` value that keeps a session, or with `None` drops it.
    pub fn session_cookie(&self, reviewer: Option<&Reviewer>) -> String {
        self.cookie(COOKIE, "/", reviewer.map(|r| (r.session.as_str(), limits::SESSION)))
    }

    pub(crate) fn cookie(
        &self,
        name: &str,
        path: &str,
        kept: Option<(&str, SignedDuration)>,
    ) -> String {
        let (value, seconds) = kept.map_or(("", 0), |(value, time)| (value, time.as_secs()));
        let secure = if self.settings().public_url.starts_with("https:") { "; Secure" } else { "" };
        format!("{name}={value}; Max-Age={seconds}; Path={path}; HttpOnly; SameSite=Lax{secure}")
    }

    /// The reviewer whose unexpired session is in this `Cookie` header.
    pub async fn reviewer(&self, cookies: &str) -> Result<Option<Reviewer>> {
        let Some(session) = cookie_value(cookies, COOKIE) else { return Ok(None) };
        let name = column!(
            String,
            "SELECT reviewer FROM sessions WHERE token_hash = $1 AND expires_at > $2",
            token::hash(session),
            self.now().as_millisecond()
        );
        let name = name.fetch_optional(self.db()).await?;
        Ok(name.map(|name| Reviewer { name, session: session.to_owned() }))
    }
}

pub(crate) fn cookie_value<'a>(cookies: &'a str, wanted: &str) -> Option<&'a str> {
    let mut pairs = cookies.split(';').filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|(name, _)| *name == wanted).map(|(_, value)| value)
}

/// One that is too long to guess.
pub fn new_password() -> String {
    token::secret()
}

fn account_name(name: &str) -> Option<String> {
    Some(name.trim().to_lowercase()).filter(|name| {
        (1..=NAME_CHARS).contains(&name.chars().count())
            && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
            && ![MAINTAINER, OPERATOR, REGISTRY].contains(&name.as_str())
    })
}

/// An unknown name costs the same time as a wrong password.
fn is_right(password: &str, stored: Option<&str>) -> bool {
    match stored.and_then(|hash| PasswordHash::new(hash).ok()) {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
            false
        }
    }
}

async fn hashing<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let _turn = HASHERS.acquire().await.map_err(Error::internal)?;
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
