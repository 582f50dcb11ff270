//! Giving an entry its test set-up, and a maintainer's proposal of a profile.

use uuid::Uuid;

use super::maintainer::open_as_maintainer;
use super::requests::queue_rerun;
use super::settle::{conclude, open_case};
use crate::context::Context;
use crate::model::actors::MAINTAINER;
use crate::model::setup::{Secrets, TestSetup};
use crate::model::{input, limits};
use crate::store::setups::Stored;
use crate::store::{LogEntry, Tx, vault};
use crate::{Error, Link, Result, Reviewer, Target, store};

/// Replaces the set-up, and runs the version again with it. A secret that `setup` names and `given`
/// lacks is kept, unless a host is added.
pub async fn set_up(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    setup: &TestSetup,
    given: &Secrets,
) -> Result<()> {
    let (mut tx, case) = open_case(cx, entry, version, by.seen()).await?;
    replace(cx, &mut tx, by.name(), &case.target, setup, given).await?;
    let did = queue_rerun(&mut tx, &case, None).await?;
    conclude(cx, tx, case, LogEntry::new(by.name(), did)).await
}

/// It changes nothing until a reviewer saves it.
pub async fn propose_profile(cx: &Context, link: &Link, profile: &str) -> Result<()> {
    let profile = input::required("the profile", profile, limits::ESSAY_CHARS)?;
    check_profile(cx, &profile)?;
    let (mut tx, case) = open_as_maintainer(cx, link).await?;
    let stored = store::setups::load(tx.db(), case.entry).await?;
    store::setups::save(&mut tx, case.entry, &Stored { proposal: Some(profile), ..stored }).await?;
    conclude(cx, tx, case, LogEntry::new(MAINTAINER, "proposed a profile")).await
}

/// The id and the name of each entry whose maintainer has proposed a profile.
pub async fn proposed(cx: &Context, _: &Reviewer) -> Result<Vec<(Uuid, String)>> {
    store::setups::proposed(cx.db(), limits::MOST_PAGE_ENTRIES).await
}

pub(crate) async fn replace(
    cx: &Context,
    tx: &mut Tx,
    by: &str,
    target: &Target,
    setup: &TestSetup,
    given: &Secrets,
) -> Result<()> {
    let (entry, key) = (target.entry_id(), cx.settings().secrets_key_file());
    let setup = TestSetup {
        secrets: given.keys().chain(&setup.secrets).cloned().collect(),
        ..setup.clone()
    };
    let before = store::setups::load(tx.db(), entry).await?;
    let mut secrets = given.clone();
    if setup.secrets.iter().any(|name| !given.contains_key(name)) {
        let sealed = before.sealed.filter(|_| setup.hosts.is_subset(&before.setup.hosts));
        let kept = sealed.map(|it| vault::open(&key, (entry, &before.setup), &it)).transpose()?;
        secrets = kept.into_iter().flatten().chain(secrets).collect();
        secrets.retain(|name, _| setup.secrets.contains(name));
    }
    if secrets.len() < setup.secrets.len() {
        return Err(Error::invalid(
            "give each secret its value; one that is kept never goes to a new host",
        ));
    }
    setup.validate(&secrets, matches!(target, Target::Remote { .. }))?;
    setup.profile.iter().try_for_each(|profile| check_profile(cx, profile))?;
    let sealed = (!secrets.is_empty()).then(|| vault::seal(&key, (entry, &setup), &secrets));
    let act = LogEntry::new(by, "changed the test set-up").because(setup.described());
    store::setups::save(tx, entry, &Stored { sealed: sealed.transpose()?, setup, proposal: None })
        .await?;
    act.record(tx, Some(entry)).await
}

fn check_profile(cx: &Context, profile: &str) -> Result<()> {
    (cx.settings().check_profile)(profile)
        .map_err(|why| Error::Invalid(format!("in the profile, {why}")))
}
