//! The pages of builders' ratings. They exist only while ratings are on.

mod account;
mod moderate;
mod rate;
mod sign_in;

use askama::Template;

use super::show::Show;
use crate::http::Audience::{Builder, Public, Reviewer};
use crate::http::Routes;
use crate::ratings::{Answer, PATH, SIGN_IN_PATH};
use crate::wire::{Community, Consensus, Release, Score};
use crate::{Registry, Result};

pub fn routes(routes: Routes) -> Routes {
    let (link, rate) = (format!("{SIGN_IN_PATH}/{{token}}"), format!("{}/{{id}}", rate::PATH));
    routes
        .get(Public, SIGN_IN_PATH, sign_in::page)
        .post(Public, SIGN_IN_PATH, sign_in::post)
        .get(Public, &link, sign_in::confirm)
        .post(Public, &link, sign_in::redeem)
        .get(Builder, PATH, account::page)
        .post(Builder, PATH, account::post)
        .get(Builder, &rate, rate::page)
        .post(Builder, &rate, rate::post)
        .get(Reviewer, moderate::PATH, moderate::page)
        .post(Reviewer, moderate::PATH, moderate::post)
}

/// The part of an entry's page that says what the camps make of its score.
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

fn label(answer: &Answer) -> &'static str {
    match answer {
        Answer::Yes => "Yes, it matches",
        Answer::Partly => "Partly",
        Answer::No => "No, it does not",
    }
}
