//! What the public may read, and the one way there. Nothing else writes a `published_` table.

pub mod community;
pub mod export;
pub mod feed;
mod freshness;
mod grades;
mod listing;
pub mod lookup;
pub mod ranking;
pub mod read;
mod release;
mod servers;
pub mod signing;
pub mod subregistry;

pub use crate::store::published::{mark_updated, publish_acts};
pub use listing::{relist, relist_if_listed};
pub use release::{publish, remove_reply, retract};
