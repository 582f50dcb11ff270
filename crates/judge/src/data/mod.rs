//! The judge's words and patterns, each with examples that match and that do not.

#[macro_use]
mod lexicon;

mod answers;
mod apis;
mod boundaries;
mod checks;
mod computations;
mod effects;
mod emptiness;
mod exceptions;
mod failures;
mod files;
mod formats;
mod idleness;
pub(crate) mod known_answers;
mod needs;
mod pages;
mod readme;
mod startup;
mod steering;
mod stores;
mod tracebacks;
mod values;
mod verbs;

pub(crate) use self::answers::*;
pub(crate) use self::apis::*;
pub(crate) use self::boundaries::*;
pub(crate) use self::checks::*;
pub(crate) use self::computations::*;
pub(crate) use self::effects::*;
pub(crate) use self::emptiness::*;
pub(crate) use self::exceptions::*;
pub(crate) use self::failures::*;
pub(crate) use self::files::*;
pub(crate) use self::formats::*;
pub(crate) use self::idleness::*;
pub(crate) use self::needs::*;
pub(crate) use self::pages::*;
pub(crate) use self::readme::*;
pub(crate) use self::startup::*;
pub(crate) use self::steering::*;
pub(crate) use self::stores::*;
pub(crate) use self::tracebacks::*;
pub(crate) use self::values::*;
pub(crate) use self::verbs::*;
