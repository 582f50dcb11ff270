//! Standing in for web APIs: their descriptions, and answers made from them.

mod answers;
mod contract;
mod formats;
mod library;
mod request;
mod sources;
mod stand_in;

pub use self::library::Library;
pub(crate) use self::sources::is_described;
pub use self::stand_in::StandIn;
