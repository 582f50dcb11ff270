//! Asking for evaluations.

use uuid::Uuid;

use super::settle::{conclude, open_case};
use crate::context::Context;
use crate::model::case::Case;
use crate::store::{LogEntry, Tx};
use crate::{Category, Error, Launch, Result, Reviewer, Target, publish, store};

/// Queues a server at someone's word, and logs that. Gives the entry's id.
pub(crate) async fn request(
    tx: &mut Tx,
    launch: &Launch,
    category: Option<Category>,
    act: LogEntry,
) -> Result<Uuid> {
    launch.check_publishable()?;
    let entry = store::entries::ensure(tx, launch, category).await?;
    store::queue::enqueue(tx, launch, None).await?;
    act.record(tx, Some(entry)).await?;
    if category.is_some() {
        publish::relist(tx, entry).await?;
    }
    Ok(entry)
}

/// Queues the version again, or a later one, started the same way. Gives the words for the log.
pub(crate) async fn queue_rerun(
    tx: &mut Tx,
    case: &Case,
    fixed_version: Option<&str>,
) -> Result<&'static str> {
    let launch = store::evaluations::assess(tx.db(), case).await?.launch;
    let Some(fixed) = fixed_version.map(str::trim) else {
        return store::queue::enqueue(tx, &launch, None).await.map(|()| "asked for a rerun");
    };
    // As a release is often tagged.
    let fixed = fixed
        .strip_prefix(['v', 'V'])
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(fixed);
    let is_later = case.target.compare(fixed, &case.version).is_some_and(|order| order.is_gt());
    if !is_later && !matches!(case.target, Target::Remote { .. }) {
        return Err(Error::Invalid(format!(
            "name a released version that is later than {}",
            case.version
        )));
    }
    let launch = Launch { target: launch.target.at(fixed)?, ..launch };
    // The log leaves out which version, since that one may be held.
    store::queue::enqueue(tx, &launch, Some(&case.version))
        .await
        .map(|()| "asked for a rerun of a fix")
}

/// Evaluates a version again, or with `fixed_version` the later one that claims to fix it.
pub async fn rerun(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: &str,
    fixed_version: Option<&str>,
) -> Result<()> {
    let (mut tx, case) = open_case(cx, entry, version, by.seen()).await?;
    let did = queue_rerun(&mut tx, &case, fixed_version).await?;
    conclude(cx, tx, case, LogEntry::new(by.name(), did)).await
}

/// Queues again an evaluation that was given up.
pub async fn retry(cx: &Context, by: &Reviewer, evaluation: Uuid) -> Result<()> {
    let mut tx = cx.begin().await?;
    let entry = store::queue::revive(&mut tx, Some(evaluation)).await?.pop();
    let act = LogEntry::new(by.name(), "queued again an evaluation that was given up");
    act.record(&mut tx, entry).await?;
    cx.commit(tx).await
}

/// Queues a server with no submission. Gives the entry's id.
pub async fn evaluate(
    cx: &Context,
    by: &Reviewer,
    launch: &Launch,
    category: Option<Category>,
) -> Result<Uuid> {
    let mut tx = cx.begin().await?;
    let act = LogEntry::new(by.name(), "queued an evaluation");
    let entry = request(&mut tx, launch, category, act).await?;
    cx.commit(tx).await.map(|()| entry)
}

/// Takes an evaluation that was given up off the desk.
pub async fn clear_given_up(cx: &Context, by: &Reviewer, evaluation: Uuid) -> Result<()> {
    let mut tx = cx.begin().await?;
    store::queue::clear(&mut tx, evaluation).await?;
    let act =
        LogEntry::new(by.name(), format!("cleared evaluation {evaluation}, which was given up"));
    act.record(&mut tx, None).await?;
    cx.commit(tx).await
}
