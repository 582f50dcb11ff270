//! The part of a record that a report shows.

mod calls;
mod observations;
mod touched;

pub(crate) use self::calls::calls;
pub(crate) use self::observations::observations;
pub(crate) use self::touched::touched;
