//! What the camps make of a score, on its entry's page.

use askama::Template;

use super::rate;
use crate::model::wire::{Community, Consensus, Release, Score};
use crate::web::site::show::Show;
use crate::{Registry, Result};

#[derive(Template)]
#[template(path = "community/section.html")]
pub struct Section<'a> {
    release: &'a Release,
    score: &'a Score,
    community: Community,
    notes: Vec<String>,
}

impl<'a> Section<'a> {
    pub async fn load(registry: &Registry, release: &'a Release) -> Result<Option<Self>> {
        let Some(score @ Score { community: Some(community), .. }) = &release.score else {
            return Ok(None);
        };
        let notes = registry.public_notes(release.entry_id, &release.version).await?;
        Ok(Some(Self { release, score, community: *community, notes }))
    }

    fn tally(&self) -> String {
        let Community { camps, camps_agreeing, camps_rejecting, .. } = self.community;
        let (count, singular, plural) = match (camps_agreeing, camps_rejecting) {
            (0, 0) => return "No camp of builders has taken a stance on this score.".to_owned(),
            (0, count) => (count, "rejects", "reject"),
            (count, _) => (count, "agrees with", "agree with"),
        };
        let verb = if count == 1 { singular } else { plural };
        let dissent = match (camps_agreeing, camps_rejecting) {
            (1.., 1..) => format!(", and {camps_rejecting} does not"),
            _ => String::new(),
        };
        format!("{count} of {camps} camps {verb} this score{dissent}.")
    }

    fn effect(&self) -> String {
        let (from, to) = (self.community.measured_confidence, self.score.confidence);
        match self.community.consensus {
            Consensus::None => {
                format!("Confidence stays at {to:.2} until the camps are of one mind.")
            }
            Consensus::Agreed if to <= from => {
                format!("Confidence stays at {to:.2}, near its top.")
            }
            Consensus::Agreed => format!("That raises confidence from {from:.2} to {to:.2}."),
            Consensus::Rejected => format!(
                "That lowers confidence from {from:.2} to {to:.2}, and sends the version to be run \
                 and reviewed again, once."
            ),
        }
    }
}
