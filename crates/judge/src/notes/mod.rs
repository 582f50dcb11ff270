//! Faults that mainstream clients survive. They are reported with a remedy, and not scored.

mod promised;
mod protocol;

pub(crate) use self::promised::unlisted_tools;
pub(crate) use self::protocol::{
    about, note, of_anomaly, of_discovery, of_listings, unknown_tool_accepted,
};
