//! Reading one reply: an answer, a refusal of our input, a want of ours, or the server's fault.

mod classify;
mod demands;
mod emptiness;
mod exceptions;
mod http;
mod idleness;
mod load;
mod logs;
mod missing;
pub(crate) mod needs;
mod numbers;
mod reader;
mod reading;
mod refusals;
mod result;
pub(crate) mod stand_in;
mod wording;

pub(crate) use self::classify::ending_of;
pub(crate) use self::demands::Demand;
pub use self::idleness::Idleness;
pub use self::missing::missing_names;
pub use self::needs::is_telemetry;
pub(crate) use self::numbers::{numbers_in, possible_numbers};
pub use self::reader::Read;
pub(crate) use self::reader::{Reader, result_of};
pub use self::reading::{Fault, Reading};
pub use self::refusals::is_passing_trouble;
pub(crate) use self::refusals::{is_about_state, is_rate_limit};
pub use self::result::{flaw_in, text_of};
pub(crate) use self::result::{has_media, text_of_error};
