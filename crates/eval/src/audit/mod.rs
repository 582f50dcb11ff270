//! Finds the servers in the user's MCP clients, and evaluates each distinct one once.

mod approvals;
mod differences;
mod hide;
mod line;
mod live;
mod places;
mod plan;
#[cfg(test)]
mod properties;
mod risks;
mod run;
mod servers;
mod stand_in;
#[cfg(test)]
mod tests;
mod variables;

pub use self::approvals::Approvals;
pub use self::places::{Surroundings, client_of};
pub use self::run::Options;
pub use self::servers::{Audit, Mention, Server, State};
