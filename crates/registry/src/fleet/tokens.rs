//! Each worker's token. Revoking one takes effect on its next request.

use crate::context::Context;
use crate::model::actors::OPERATOR;
use crate::model::queue::Worker;
use crate::model::{input, token};
use crate::store::LogEntry;
use crate::{Error, Result, store};

/// Gives a new token, which ends any earlier one of that name.
pub async fn add_worker(cx: &Context, name: &str) -> Result<String> {
    new_token(cx, name, false).await
}

/// The same for a worker that may be given test accounts' secrets.
pub async fn add_trusted_worker(cx: &Context, name: &str) -> Result<String> {
    new_token(cx, name, true).await
}

async fn new_token(cx: &Context, name: &str, takes_secrets: bool) -> Result<String> {
    let (name, secret) = (input::line("the worker's name", name)?, token::secret());
    let mut tx = cx.begin().await?;
    store::workers::set_token(&mut tx, &name, &secret).await?;
    store::workers::trust(&mut tx, &name, takes_secrets).await?;
    let trust = if takes_secrets { ", and trusted it with secrets" } else { "" };
    LogEntry::new(OPERATOR, format!("gave the worker {name} a token{trust}"))
        .record(&mut tx, None)
        .await?;
    cx.commit(tx).await.map(|()| secret)
}

pub async fn revoke_worker(cx: &Context, name: &str) -> Result<()> {
    let mut tx = cx.begin().await?;
    store::workers::revoke(&mut tx, name).await?;
    LogEntry::new(OPERATOR, format!("revoked the worker {name}")).record(&mut tx, None).await?;
    cx.commit(tx).await
}

/// The name of the worker whose `Authorization` header this is.
pub(crate) async fn worker_named_by(cx: &Context, authorization: &str) -> Result<String> {
    let secret = authorization.strip_prefix("Bearer ").unwrap_or_default();
    let refusal = || Error::Denied("the worker's token is unknown or revoked".to_owned());
    store::workers::with_token(cx.db(), secret).await?.ok_or_else(refusal)
}

pub async fn workers(cx: &Context) -> Result<Vec<Worker>> {
    store::workers::all(cx.db()).await
}
