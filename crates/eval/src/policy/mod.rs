//! The least that a server needs, from a report, written for a sandbox that people run it in.

mod formats;
mod needs;
mod places;

pub use self::formats::Sandbox;
pub use self::needs::Needs;
