//! The part of a record that a report shows.

mod calls;
mod observations;
mod probes;
mod touched;

pub(crate) use self::calls::calls;
pub(crate) use self::observations::observations;
pub(crate) use self::probes::probe_cover;
pub(crate) use self::touched::touched;
