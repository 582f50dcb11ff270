//! Workers on other machines. The queue tells one which evaluation to ask for; the API gives it
//! the job and takes its evidence. `docs/fleet.md` has the design.

pub(crate) mod dispatch;
pub(crate) mod given_up;
pub(crate) mod intake;
mod live;
pub(crate) mod protocol;
pub(crate) mod queue;
mod remote;
pub(crate) mod tokens;

pub use crate::model::queue::{GivenUp, Worker};
pub use remote::Remote;
