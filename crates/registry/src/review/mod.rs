//! What reviewers and maintainers do, and the disclosure that stands between a finding and the public.

pub(crate) mod accounts;
pub(crate) mod case_file;
pub(crate) mod delivery;
pub(crate) mod desk;
pub(crate) mod disclosure;
pub(crate) mod fix;
pub(crate) mod links;
pub(crate) mod maintainer;
pub(crate) mod outbox;
pub(crate) mod requests;
pub(crate) mod rulings;
pub(crate) mod settle;
pub(crate) mod setups;
pub(crate) mod submissions;

pub use crate::model::case::{CaseSummary, CaseSummary as Docketed};
pub use crate::model::queue::Pending;
pub use case_file::{CaseFile, ReviewFile};
pub use desk::Desk;
