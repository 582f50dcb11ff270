//! Finding arguments that a tool accepts, from its schema, its words and its replies.

mod build;
mod draft;
mod fit;
mod harvest;
mod hints;
mod memory;
mod numbers;
mod paths;
mod repair;
mod search;
mod shape;
mod structures;
#[cfg(test)]
mod tests;
mod texts;
mod vocabulary;
mod wanted;

pub(crate) use draft::Setting;
pub(crate) use harvest::{Fact, facts_in_arguments, facts_in_reply};
pub(crate) use hints::missing_names;
pub(crate) use memory::Memory;
pub(crate) use search::Search;
pub(crate) use shape::{Property, Shape};
pub(crate) use vocabulary::{AWKWARD_TEXT, KEYWORD};
pub(crate) use wanted::Origin;
