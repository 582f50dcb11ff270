//! Lays what the camps of builders say over a published score, as that is read.

use verdict_bridging::Outcome;
use verdict_bridging::rules::CAMPS;
use verdict_method::Camps;
use verdict_method::rules::COMMUNITY_VERSION;

use crate::context::Context;
use crate::model::clock::from_stored;
use crate::model::ratings::Rated;
use crate::model::wire::{Community, Consensus, Score};
use crate::{Result, store};

/// Turns stored scores into `rung3.v1`, if ratings are on.
pub(crate) async fn add_community(cx: &Context, scores: Vec<&mut Score>) -> Result<()> {
    if cx.ratings().is_err() || scores.is_empty() {
        return Ok(());
    }
    let entries = scores.iter().map(|score| score.entry_id).collect();
    let stances = store::stances::of_entries(cx.db(), entries).await?;
    for score in scores {
        let (entry, grade) = (score.entry_id.to_string(), score.grade.to_string());
        let stance = stances.get(&Rated { entry, version: score.version.clone(), grade });
        let (outcome, changed_at) = stance.copied().unwrap_or_default();
        score.last_computed_at = score.last_computed_at.max(from_stored(changed_at));
        apply(score, camps(outcome));
    }
    Ok(())
}

pub fn camps(Outcome { agreeing, rejecting }: Outcome) -> Camps {
    Camps { total: CAMPS, agreeing, rejecting }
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
