//! Answers for many purls at once.

use super::read::details;
use crate::context::Context;
use crate::model::limits;
use crate::model::lookup::{Answer, AnswerStatus, Answers, Lookup};
use crate::{Error, Result, Target};

/// One bad purl does not spoil the rest.
pub async fn look_up(cx: &Context, Lookup { purls }: Lookup) -> Result<Answers> {
    if purls.len() > limits::LOOKUP_PURLS {
        let limit = limits::LOOKUP_PURLS;
        return Err(Error::Invalid(format!("`purls` is over the limit of {limit}")));
    }
    let mut results = Vec::new();
    for purl in purls {
        results.push(match Target::parse_exact(&purl) {
            Err(why) => Answer::without_result(purl, AnswerStatus::Invalid, why.to_string()),
            Ok(target) => match details(cx, target.entry_id(), target.pin()).await {
                Err(Error::NotFound(_)) => Answer::new(purl, None),
                details => Answer::new(purl, Some(&details?.release)),
            },
        });
    }
    Ok(Answers { results })
}
