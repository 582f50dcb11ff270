//! Builders' accounts. A link sent by mail is the only way in.

use jiff::Timestamp;

use crate::context::Context;
use crate::mail::letters;
use crate::model::cookie::{cookie, cookie_value};
use crate::model::ratings::{Account, PATH, SIGN_IN_PATH, limits, mailbox_hash};
use crate::model::{input, token};
use crate::review::delivery::send_now;
use crate::store::{Throttle, Tx};
use crate::{Client, Error, Result, store};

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
    fn new(Account { id, mailbox_hash, joined_at, .. }: Account, session: String) -> Self {
        Self { id, mailbox_hash, joined_at, session }
    }

    /// Every form that a builder posts carries this in a field called `csrf`.
    pub fn csrf_token(&self) -> String {
        token::csrf(&self.session)
    }
}

/// Mails a link that leads on to `next`. It does the same whether or not there is an account.
pub async fn send_sign_in_link(
    cx: &Context,
    client: Client,
    email: &str,
    next: &str,
) -> Result<()> {
    cx.ratings()?;
    let address = input::email(email)?;
    let is_ours = next.starts_with(&format!("{PATH}/"))
        && next.len() <= crate::model::limits::ADDRESS_BYTES
        && next.bytes().all(|byte| byte.is_ascii_graphic());
    let (secret, mailbox) = (token::secret(), mailbox_hash(&address));
    let (mut tx, most) = (cx.begin().await?, cx.limits());
    for throttle in [
        Throttle::hourly("sign-in links", client.network(), most.links_per_network()),
        Throttle::hourly("links to one address", mailbox, most.links_per_hour),
    ] {
        throttle.spend(&mut tx).await?;
    }
    store::builders::add_link(&mut tx, &secret, &address, if is_ours { next } else { PATH })
        .await?;
    cx.commit(tx).await?;
    let link = cx.settings().url(&format!("{SIGN_IN_PATH}/{secret}"));
    send_now(cx, &address, letters::sign_in(&link, limits::LINK)).await
}

/// Refuses a link that could not be spent.
pub async fn check_sign_in_link(cx: &Context, secret: &str) -> Result<()> {
    if store::builders::has_link(cx.db(), secret, cx.now()).await? { Ok(()) } else { Err(spent()) }
}

fn spent() -> Error {
    Error::NotFound("this link has been used or has expired".to_owned())
}

/// Spends a link, making the account if it is new. Gives the session and the page to go to.
pub async fn redeem_sign_in_link(cx: &Context, secret: &str) -> Result<(Builder, String)> {
    cx.ratings()?;
    let mut tx = cx.begin().await?;

    let (account, next) = store::builders::redeem_link(&mut tx, secret).await?.ok_or_else(spent)?;
    let builder = Builder::new(account, token::secret());
    store::builders::start_session(&mut tx, builder.id, &builder.session).await?;
    cx.commit(tx).await.map(|()| (builder, next))
}

/// The builder whose unexpired session is in this `Cookie` header.
pub async fn builder(cx: &Context, cookies: &str) -> Result<Option<Builder>> {
    let Some(session) = cookie_value(cookies, COOKIE) else { return Ok(None) };
    let account = store::builders::of_session(cx.db(), session, cx.now()).await?;
    Ok(account.map(|account| Builder::new(account, session.to_owned())))
}

/// The `Set-Cookie` value that keeps a session, or with `None` drops it.
pub fn builder_cookie(cx: &Context, builder: Option<&Builder>) -> String {
    cookie(
        cx.settings(),
        COOKIE,
        PATH,
        builder.map(|builder| (builder.session.as_str(), limits::SESSION)),
    )
}

pub async fn sign_out_builder(cx: &Context, builder: &Builder) -> Result<()> {
    let mut tx = cx.begin().await?;
    store::builders::end_session(&mut tx, &builder.session).await?;
    cx.commit(tx).await
}

/// Removes the account with its ratings, notes, sessions and links.
pub async fn delete_builder(cx: &Context, builder: &Builder) -> Result<()> {
    let mut tx = begin_as(cx, builder).await?;
    store::builders::delete(&mut tx, builder.id).await?;
    cx.commit(tx).await
}

/// The account may have been deleted since the request began, and its id given to another.
pub(super) async fn begin_as(cx: &Context, builder: &Builder) -> Result<Tx> {
    cx.ratings()?;
    let mut tx = cx.begin().await?;
    match store::builders::has_session(&mut tx, &builder.session).await? {
        true => Ok(tx),
        false => Err(Error::Denied("you are signed out".to_owned())),
    }
}
