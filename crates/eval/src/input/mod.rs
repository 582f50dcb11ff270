//! Finding arguments that a tool accepts, from its schema, its words and its replies.

mod build;
mod draft;
mod fit;
mod fuzzing;
mod hints;
mod memory;
mod numbers;
mod paths;
mod repair;
mod search;
mod seeded;
mod structures;
#[cfg(test)]
mod tests;
mod texts;
mod vocabulary;
mod wanted;

pub(crate) use draft::Setting;
pub use fuzzing::first_inputs;
pub(crate) use memory::Memory;
pub(crate) use search::Search;
