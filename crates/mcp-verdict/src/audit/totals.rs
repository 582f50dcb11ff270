//! What the servers of each client take of its model's context together.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use verdict_eval::audit::{Audit, Mention, State, client_of};
use verdict_report::visible;
use verdict_report::words::{count, rounded};

#[derive(Default, Serialize)]
pub struct Total {
    /// The client, or the file of an unknown one.
    name: String,
    definition_tokens: u64,
    servers: usize,
    /// Of those, how many listed no tools here.
    unmeasured: usize,
}

pub fn of(audit: &Audit) -> Vec<Total> {
    let mut totals = BTreeMap::new();
    for server in audit.servers.iter().filter(|it| !matches!(it.state, State::Disabled)) {
        let client = |it: &Mention| {
            client_of(&it.source).map_or_else(|| it.source.display().to_string(), str::to_owned)
        };
        let cost = server.report().and_then(|report| report.token_cost());
        for name in server.entries.iter().map(client).collect::<BTreeSet<_>>() {
            let total = totals.entry(name.clone()).or_insert(Total { name, ..Total::default() });
            total.definition_tokens += cost.map_or(0, |it| it.definition_tokens);
            total.servers += 1;
            total.unmeasured += usize::from(cost.is_none());
        }
    }
    totals.into_values().filter(|it| it.unmeasured < it.servers).collect()
}

impl Total {
    pub fn sentence(&self) -> String {
        let measured = count(self.servers - self.unmeasured, "server");
        let rest = if self.unmeasured > 0 {
            format!(", and more for {} not measured", self.unmeasured)
        } else {
            String::new()
        };
        format!(
            "{}: about {} tokens of tool definitions for {measured}{rest}.",
            visible(&self.name, 200),
            rounded(self.definition_tokens)
        )
    }
}
