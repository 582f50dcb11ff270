//! Oracles for tools that fetch or drive web pages, held to what the sample site served and saw.

pub mod acting;
pub mod fetching;
mod site;
