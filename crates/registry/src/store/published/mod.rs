//! The public tables. Only `publish` writes them, and the public is served from nothing else.

mod entries;
mod history;
mod search;
mod servers;
mod versions;

pub use entries::*;
pub use history::*;
pub use search::*;
pub use servers::*;
pub use versions::*;
