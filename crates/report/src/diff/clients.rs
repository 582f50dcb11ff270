//! Changes in where it works and in what it costs. Neither is scored, so neither is a regression.

use super::{Change, Effect, Kind};
use crate::words::rounded;
use crate::{Client, Report};

pub fn changes(old: &Report, new: &Report) -> Vec<Change> {
    let mut changes = Vec::new();
    let [was, is] = [old, new].map(|it| it.token_cost().map(|cost| cost.definition_tokens));
    if let Some((was, is)) = was.zip(is).filter(|(was, is)| was != is) {
        let summary =
            format!("the tool list's estimated tokens {} → {}", rounded(was), rounded(is));
        changes.push(
            Change::new(Kind::Schema, "definition_tokens", Effect::Neutral, summary)
                .between(was, is),
        );
    }
    let Some((before, after)) = old.client_fit().zip(new.client_fit()) else { return changes };
    for client in Client::ALL {
        let (was, is) = (before.is_refused_by(*client), after.is_refused_by(*client));
        let summary =
            format!("{client} {} a tool", if is { "now refuses" } else { "no longer refuses" });
        changes.extend((was != is).then(|| {
            Change::new(Kind::Schema, client.id(), Effect::Neutral, summary).between(was, is)
        }));
    }
    changes
}
