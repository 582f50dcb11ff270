//! Approving what an audit saw, and keeping what people wrote in the earlier file.

use jiff::ToSpan;
use jiff::civil::Date;

use super::compare::left_uncovered;
use super::file::{Acceptance, Approval, Approvals, Format};
use super::observed;
use crate::audit::servers::{Audit, Server, State};

const DAYS_ACCEPTED: i64 = 90;
const NO_REASON_YET: &str = "Open when this file was written.";

impl Approvals {
    pub fn of(audit: &Audit, earlier: Option<&Self>, seed: u64, today: Date) -> Self {
        let approve = |server: &Server| {
            let now = observed::approval(server);
            let before =
                earlier.and_then(|it| it.of_target(&now).max_by_key(|it| it.name == now.name));
            let before = before.cloned();
            match server.state {
                // Nothing new is known of it.
                State::Waiting | State::Disabled | State::Failed(_) => before,
                State::NotRun(_) | State::Evaluated(_) => {
                    let accepted = before.map(|it| it.accept).unwrap_or_default();
                    Some(Approval { accept: acceptances(server, accepted, today), ..now })
                }
            }
        };
        let mut servers: Vec<_> = audit.servers.iter().filter_map(approve).collect();
        servers.sort_by(|a, b| (&a.name, &a.target).cmp(&(&b.name, &b.target)));
        Self { format: Format::First, seed, servers }
    }

    /// How many acceptances still wait for a person's reason.
    pub fn without_reason(&self) -> usize {
        let all = self.servers.iter().flat_map(|server| &server.accept);
        all.filter(|it| it.reason == NO_REASON_YET).count()
    }
}

/// One that has expired stays so, until a person gives it another date.
fn acceptances(server: &Server, mut accepted: Vec<Acceptance>, today: Date) -> Vec<Acceptance> {
    for (finding, tools) in observed::findings(server) {
        let own: Vec<_> = accepted.iter().filter(|it| it.finding == finding).collect();
        if let Some(tools) = left_uncovered(&own, &tools) {
            let expires = today.saturating_add(DAYS_ACCEPTED.days());
            accepted.push(Acceptance { finding, tools, reason: NO_REASON_YET.to_owned(), expires });
        }
    }
    accepted
}
