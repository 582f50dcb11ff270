//! What the camps say of each score: keeping it, acting on a rejection, and showing it.

use std::collections::HashMap;

use sqlx::{AnyConnection, AssertSqlSafe};
use uuid::Uuid;
use verdict_bridging::{Outcome, rules::CAMPS};
use verdict_method::{Camps, rules::COMMUNITY_VERSION};

use crate::clock::from_stored;
use crate::docket::Case;
use crate::log::{Deed, REGISTRY};
use crate::store::{Tx, decode_id};
use crate::wire::{Community, Consensus, Score};
use crate::{Registry, Result, maintainer, publish, submissions};

/// A score as it was rated. Once its letter changes, it is another score.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Rated {
    pub entry: String,
    pub version: String,
    pub grade: String,
}

#[derive(sqlx::FromRow)]
struct Row {
    entry_id: String,
    version: String,
    grade: String,
    agreeing: i64,
    rejecting: i64,
    changed_at: i64,
}

impl Row {
    fn split(self) -> (Rated, (Outcome, i64)) {
        let Self { entry_id: entry, version, grade, agreeing, rejecting, changed_at } = self;
        let outcome = Outcome { agreeing: agreeing as u8, rejecting: rejecting as u8 };
        (Rated { entry, version, grade }, (outcome, changed_at))
    }
}

fn camps(Outcome { agreeing, rejecting }: Outcome) -> Camps {
    Camps { total: CAMPS, agreeing, rejecting }
}

/// Every score on which some camp has a stance.
pub(super) async fn all(db: &mut AnyConnection) -> Result<HashMap<Rated, Outcome>> {
    let rows = rows!(Row, "SELECT * FROM stances WHERE agreeing + rejecting > 0");
    let rows = rows.fetch_all(db).await?.into_iter().map(Row::split);
    Ok(rows.map(|(rated, (outcome, _))| (rated, outcome)).collect())
}

pub(super) async fn record(tx: &mut Tx, rated: &Rated, outcome: Outcome) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO stances (entry_id, version, grade, agreeing, rejecting, changed_at)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (entry_id, version, grade)
         DO UPDATE SET agreeing = $4, rejecting = $5, changed_at = $6",
        &rated.entry,
        &rated.version,
        &rated.grade,
        i64::from(outcome.agreeing),
        i64::from(outcome.rejecting),
        tx.now_ms()
    );
    upsert.execute(tx.db()).await?;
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
    let score = publish::release(tx, id, version).await?.and_then(|release| release.score);
    if score.is_none_or(|score| score.grade.to_string() != *grade) {
        return Ok(());
    }
    let first = sql!(
        "INSERT INTO recalls (entry_id, version) VALUES ($1, $2)
         ON CONFLICT (entry_id, version) DO NOTHING",
        entry,
        version
    );
    if first.execute(tx.db()).await?.rows_affected() == 0 {
        return Ok(());
    }
    let case = Case::load(tx.db(), id, version).await?;
    maintainer::queue_rerun(tx, &case, None).await?;
    let problem = format!(
        "Builders in both camps reject the {grade} of {} (entry {entry}). A rerun is queued. Read \
         it and the builders' notes, review the verdict, and close this.",
        case.title()
    );
    submissions::raise_problem(tx, problem).await?;
    // On the entry, since an act on the version would go missing while that is held, and so tell.
    Deed::new(REGISTRY, format!("queued version {version} to be run and reviewed again"))
        .because("Builders in both camps reject its score.".to_owned())
        .record(tx, Some(id))
        .await?;
    publish::publish_acts(tx, id, None).await
}

impl Registry {
    /// Turns stored scores into `rung3.v1`, if ratings are on.
    pub(crate) async fn add_community(&self, scores: Vec<&mut Score>) -> Result<()> {
        if self.ratings().is_err() || scores.is_empty() {
            return Ok(());
        }
        let marks: Vec<_> = (1..=scores.len()).map(|n| format!("${n}")).collect();
        let query = format!("SELECT * FROM stances WHERE entry_id IN ({})", marks.join(", "));
        let query = scores.iter().fold(rows!(Row, AssertSqlSafe(query)), |query, score| {
            query.bind(score.entry_id.to_string())
        });
        let stances: HashMap<_, _> =
            query.fetch_all(self.db()).await?.into_iter().map(Row::split).collect();
        for score in scores {
            let (entry, grade) = (score.entry_id.to_string(), score.grade.to_string());
            let stance = stances.get(&Rated { entry, version: score.version.clone(), grade });
            let (outcome, changed_at) = stance.copied().unwrap_or_default();
            score.last_computed_at = score.last_computed_at.max(from_stored(changed_at));
            apply(score, camps(outcome));
        }
        Ok(())
    }
}

fn apply(score: &mut Score, camps: Camps) {
    score.community = Some(Community {
        consensus: match (camps.agree(), camps.reject()) {
            (true, _) => Consensus::Agreed,
            (_, true) => Consensus::Rejected,
            _ => Consensus::None,
        },
        camps: camps.total,
        camps_agreeing: camps.agreeing,
        camps_rejecting: camps.rejecting,
        measured_confidence: score.confidence,
    });
    score.confidence = camps.confidence(score.confidence);
    COMMUNITY_VERSION.clone_into(&mut score.methodology_version);
}
