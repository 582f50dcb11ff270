//! Reviewers' accounts and sessions.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::context::Context;
use crate::model::actors::{MAINTAINER, OPERATOR, REGISTRY};
use crate::model::case::Seen;
use crate::model::cookie::{cookie, cookie_value};
use crate::model::{limits, token};
use crate::store::{LogEntry, Throttle};
use crate::{Client, Error, Result, store};

const COOKIE: &str = "session";
const NAME_CHARS: usize = 64;

/// A hash takes a core and 19 MiB, so a crowd of sign-ins must queue.
static HASHERS: Semaphore = Semaphore::const_new(2);

/// Proof of a signed-in reviewer. In a handler of a reviewer's route it is an extractor.
#[derive(Debug, Clone)]
pub struct Reviewer {
    name: String,
    session: String,
    seen: Option<Seen>,
}

impl Reviewer {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every form that a reviewer posts carries this in a field called `csrf`.
    pub fn csrf_token(&self) -> String {
        token::csrf(&self.session)
    }

    /// The same reviewer, acting on a form that showed the case so.
    pub(crate) fn having_seen(&self, seen: Option<Seen>) -> Self {
        Self { seen, ..self.clone() }
    }

    pub(crate) fn seen(&self) -> Option<&Seen> {
        self.seen.as_ref()
    }
}

/// For the operator: makes an account, or replaces its password and ends its sessions.
pub async fn set_reviewer(cx: &Context, name: &str, password: &str) -> Result<()> {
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
    let mut tx = cx.begin().await?;
    store::reviewers::set(&mut tx, &name, &hash).await?;
    LogEntry::new(OPERATOR, format!("set the password of {name}")).record(&mut tx, None).await?;
    cx.commit(tx).await
}

/// For the operator: ends an account and its sessions. Its acts stay in the log.
pub async fn remove_reviewer(cx: &Context, name: &str) -> Result<()> {
    let name = account_name(name).unwrap_or_default();
    let mut tx = cx.begin().await?;
    store::reviewers::remove(&mut tx, &name).await?;
    LogEntry::new(OPERATOR, format!("removed the reviewer {name}")).record(&mut tx, None).await?;
    cx.commit(tx).await
}

/// Starts a session. Send the reviewer `session_cookie`.
pub async fn sign_in(cx: &Context, client: Client, name: &str, password: &str) -> Result<Reviewer> {
    let name = account_name(name).unwrap_or_default();
    let throttle =
        |what, whose, most| Throttle { what, whose, most, period: limits::SIGN_IN_PERIOD };
    let throttles = [
        throttle("failed sign-ins", client.network(), cx.limits().failed_sign_ins),
        throttle(
            "failed sign-ins to one account",
            name.clone(),
            cx.limits().failed_sign_ins_to_an_account(),
        ),
    ];
    // Counted before the check, so that guesses sent together cannot slip through.
    let mut tx = cx.begin().await?;
    for throttle in &throttles {
        throttle.spend(&mut tx).await?;
    }
    let stored = store::reviewers::password_hash(tx.db(), &name).await?;
    cx.commit(tx).await?;

    let wrong = || Error::Denied("the name or the password is wrong".to_owned());
    let (password, hash) = (password.to_owned(), stored.clone());
    if !hashing(move || is_right(&password, hash.as_deref())).await? {
        return Err(wrong());
    }
    let reviewer = Reviewer { name, session: token::secret(), seen: None };
    let mut tx = cx.begin().await?;
    for throttle in &throttles {
        throttle.refund(&mut tx).await?;
    }
    if !store::reviewers::start_session(&mut tx, &reviewer.name, stored, &reviewer.session).await? {
        return Err(wrong());
    }
    cx.commit(tx).await.map(|()| reviewer)
}

pub async fn sign_out(cx: &Context, reviewer: &Reviewer) -> Result<()> {
    let mut tx = cx.begin().await?;
    store::reviewers::end_session(&mut tx, &reviewer.session).await?;
    cx.commit(tx).await
}

/// The `Set-Cookie` value that keeps a session, or with `None` drops it.
pub fn session_cookie(cx: &Context, reviewer: Option<&Reviewer>) -> String {
    cookie(cx.settings(), COOKIE, "/", reviewer.map(|r| (r.session.as_str(), limits::SESSION)))
}

/// The reviewer whose unexpired session is in this `Cookie` header.
pub async fn reviewer(cx: &Context, cookies: &str) -> Result<Option<Reviewer>> {
    let Some(session) = cookie_value(cookies, COOKIE) else { return Ok(None) };
    let name = store::reviewers::of_session(cx.db(), session, cx.now()).await?;
    Ok(name.map(|name| Reviewer { name, session: session.to_owned(), seen: None }))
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
