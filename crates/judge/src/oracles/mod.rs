//! Oracles: ways of knowing whether an answer or an effect is right.

mod answers;
mod effects;
mod expectation;
mod order;
mod proof;
mod read_back;

pub(crate) use self::answers::check_answer;
pub(crate) use self::effects::check_effect;
pub(crate) use self::expectation::{as_expected_error, check_expectation};
pub(crate) use self::proof::Proof;
pub(crate) use self::read_back::{ReadBack, Sighting, only_id};
