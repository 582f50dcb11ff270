//! The phases of an evaluation, each of which decides what to call.

pub(crate) mod explore;
pub(crate) mod exposure;
pub(crate) mod list;
pub(crate) mod measure;
pub(crate) mod probe;
pub(crate) mod relist;
pub(crate) mod upstream;
