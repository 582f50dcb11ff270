//! Runs against a real service. Each follows a plain run of its version that raised no high flag,
//! and only its worker is given the entry's secrets.

use std::cmp::Reverse;

use uuid::Uuid;
use verdict_oauth::Grant;
use verdict_report::{Basis, Cause, Report, SECRET};

use crate::context::Context;
use crate::model::assessment::Assessment;
use crate::model::case::Case;
use crate::model::json::{decode, encode};
use crate::model::setup::{SIGN_IN, Secrets, TestSetup};
use crate::store::setups::Stored;
use crate::store::{Tx, vault};
use crate::{Error, Launch, Result, store};

/// The launch with its entry's set-up as that is now: all of it for a live run, and else the profile.
pub(super) async fn equipped(cx: &Context, tx: &mut Tx, launch: Launch) -> Result<Launch> {
    let setup = store::setups::load(tx.db(), launch.target.entry_id()).await?.setup;
    let setup = if launch.is_live() { setup } else { setup.plain() };
    Ok(Launch {
        setup: (setup != TestSetup::default()).then(|| setup.into()),
        on_behalf_of: launch.on_behalf_of.as_ref().map(|_| cx.settings().public_url.clone()),
        ..launch
    })
}

pub(super) async fn follow_plain_run(
    tx: &mut Tx,
    case: &Case,
    assessment: &Assessment,
    fixes: Option<&str>,
) -> Result<()> {
    let setup = store::setups::load(tx.db(), case.entry).await?.setup;
    if !setup.is_live() || !is_clean(assessment) {
        return Ok(());
    }
    let launch = Launch { setup: Some(setup.into()), ..assessment.launch.clone() };
    store::queue::enqueue_with_setup(tx, &launch, fixes).await
}

/// A flag that a later version fixed is still a flaw of this one.
fn is_clean(assessment: &Assessment) -> bool {
    assessment.counted().next().is_some() && assessment.findings().checks().is_empty()
}

/// Why a live run is set aside. A refused key, a rate limit or an outage must not move a score.
pub(super) fn shortfall(report: &Report) -> Option<String> {
    let is_graded = report.evaluations.iter().all(|evaluation| {
        matches!(evaluation.basis, Some(Basis::Live | Basis::LiveReadOnly))
            && evaluation.obstacle.is_none()
            && evaluation.reliability.is_some()
    });
    let untested = report.items().into_iter().map(|(_, item)| item);
    let mut lacks = untested
        .filter(|it| matches!(it.cause, Some(Cause::NeedsCredentials | Cause::NeedsNetwork)));
    let detail = lacks.next().map(|it| format!(" {}: {}", it.name, it.detail)).unwrap_or_default();
    (!is_graded && !report.has_high_flag())
        .then(|| format!("the real service gave no grade. {}{detail}", report.reason))
}

/// The secrets for a claim. A sign-in is renewed here, so that a worker gets only its access token.
pub(super) async fn secrets_for(
    cx: &Context,
    mut tx: Tx,
    launch: &Launch,
    worker: Option<&str>,
) -> Result<Secrets> {
    let entry = launch.target.entry_id();
    let stored = store::setups::load(tx.db(), entry).await?;
    if !store::workers::takes_secrets(tx.db(), worker).await? {
        return Err(Error::invalid("this worker is not trusted with secrets"));
    }
    if !launch.needs_secrets() || launch.setup.as_deref() != Some(&stored.setup) {
        return Err(Error::invalid("this run was not given the entry's present set-up"));
    }
    if let Some(version) = launch.target.pin() {
        let case = store::cases::load(tx.db(), entry, version).await?;
        if !is_clean(&store::evaluations::assess(tx.db(), &case).await?) {
            return Err(Error::invalid("this version has a high flag, so it gets no secret"));
        }
    }
    drop(tx);
    let mut secrets = opened(cx, entry, &stored)?;
    let Some(grant) = secrets.get(SIGN_IN).cloned() else { return Ok(secrets) };
    let mut grant: Grant = decode(grant).map_err(|_| Error::invalid("its sign-in is damaged"))?;
    let renew = move || grant.keep_fresh().map(|()| grant);
    let grant = tokio::task::spawn_blocking(renew).await.map_err(Error::internal)?;
    let grant = grant
        .map_err(|error| Error::Invalid(format!("its sign-in could not be renewed: {error}")))?;
    secrets.insert(SIGN_IN.to_owned(), encode(&grant)?);
    reseal(cx, entry, &stored, &secrets).await?;
    secrets.insert(SIGN_IN.to_owned(), grant.access_token().to_owned());
    Ok(secrets)
}

/// The evaluator has taken them out already. A worker with a fault must not publish one.
pub(super) async fn without_secrets(cx: &Context, entry: Uuid, json: String) -> Result<String> {
    let stored = store::setups::load(cx.db(), entry).await?;
    let mut secrets = opened(cx, entry, &stored).unwrap_or_default();
    if let Some(Ok(grant)) = secrets.remove(SIGN_IN).map(decode::<Grant>) {
        secrets.insert(SIGN_IN.to_owned(), grant.access_token().to_owned());
    }
    scrubbed(json, &secrets)
}

/// The longest go first, since they may hold others.
fn scrubbed(json: String, secrets: &Secrets) -> Result<String> {
    let mut values = Vec::from_iter(secrets.values());
    values.sort_by_key(|secret| Reverse(secret.len()));
    values.into_iter().try_fold(json, |json, secret| {
        let quoted = encode(secret)?;
        Ok(json.replace(&quoted[1..quoted.len() - 1], SECRET))
    })
}

fn opened(cx: &Context, entry: Uuid, Stored { setup, sealed, .. }: &Stored) -> Result<Secrets> {
    let open = |sealed| vault::open(&cx.settings().secrets_key_file(), (entry, setup), sealed);
    sealed.as_deref().map_or_else(|| Ok(Secrets::new()), open)
}

/// Unless someone has replaced them meanwhile.
async fn reseal(cx: &Context, entry: Uuid, before: &Stored, secrets: &Secrets) -> Result<()> {
    let mut tx = cx.begin().await?;
    let mut stored = store::setups::load(tx.db(), entry).await?;
    if stored.sealed == before.sealed {
        stored.sealed =
            Some(vault::seal(&cx.settings().secrets_key_file(), (entry, &stored.setup), secrets)?);
        store::setups::save(&mut tx, entry, &stored).await?;
    }
    cx.commit(tx).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_holds_another_is_taken_out_whole() {
        let secrets = [("ACCOUNT", "account-1"), ("KEY", "account-1:the-rest")];
        let secrets =
            Secrets::from(secrets.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let json = r#"["account-1:the-rest","account-1"]"#.to_owned();
        assert_eq!(scrubbed(json, &secrets).unwrap(), r#"["{secret}","{secret}"]"#);
    }
}
