//! What the camps say of each score: keeping it, and acting on a rejection.

use uuid::Uuid;
use verdict_bridging::Outcome;

use crate::model::actors::REGISTRY;
use crate::model::json::decode_id;
use crate::model::ratings::Rated;
use crate::publish::community::camps;
use crate::review::requests::queue_rerun;
use crate::review::submissions;
use crate::store::{LogEntry, Tx};
use crate::{Result, publish, store};

pub(super) async fn record(tx: &mut Tx, rated: &Rated, outcome: Outcome) -> Result<()> {
    store::stances::save(tx, rated, outcome).await?;
    let entry = decode_id(&rated.entry)?;
    if camps(outcome).reject() {
        recall(tx, entry, rated).await?;
    }
    publish::mark_updated(tx, entry).await?;
    // Listing it again tells every process to drop its cached reply.
    publish::relist(tx, entry).await
}

/// Queues a rerun and puts the version on the reviewers' desk, once in its life.
async fn recall(tx: &mut Tx, id: Uuid, Rated { entry, version, grade }: &Rated) -> Result<()> {
    let score =
        store::published::release(tx.db(), id, version).await?.and_then(|release| release.score);
    if score.is_none_or(|score| score.grade.to_string() != *grade) {
        return Ok(());
    }
    if !store::stances::recall(tx, id, version).await? {
        return Ok(());
    }
    let case = store::cases::load(tx.db(), id, version).await?;
    queue_rerun(tx, &case, None).await?;
    let problem = format!(
        "Builders in both camps reject the {grade} of {} (entry {entry}). A rerun is queued. Read \
         it and the builders' notes, review the verdict, and close this.",
        case.title()
    );
    submissions::raise_problem(tx, problem).await?;
    // On the entry, since an act on the version would go missing while that is held, and so tell.
    LogEntry::new(REGISTRY, format!("queued version {version} to be run and reviewed again"))
        .because("Builders in both camps reject its score.".to_owned())
        .record(tx, Some(id))
        .await?;
    publish::publish_acts(tx, id, None).await
}
