//! The way in for the fuzz target of the input generator.

use serde_json::Value;
use verdict_judge::model::Callable;
use verdict_record::{Kind, WORKSPACE};
use verdict_text::Words;

use super::draft::Setting;
use super::memory::Memory;
use super::search::Search;

/// The first inputs that a tool would get, if it refused each with `error`.
pub fn first_inputs(definition: Value, error: &str) -> Vec<Value> {
    let Some(tool) = Callable::new(Kind::Tool, definition) else { return Vec::new() };
    let (server, memory) = (&Words::default(), &Memory::default());
    let setting =
        Setting { workspace: WORKSPACE, server, memory, provided: &Default::default(), seed: 0 };
    let mut search = Search::new(&tool);
    let next = || {
        let draft = search.next(&setting)?;
        search.refused(&draft, error);
        Some(draft.arguments)
    };
    std::iter::from_fn(next).take(4).collect()
}
