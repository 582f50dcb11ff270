//! The versioned report: evidence, findings and their renderings.

mod api_use;
mod basis;
mod check;
mod clients;
mod combine;
pub mod diff;
mod evaluation;
mod evidence;
mod files;
mod finding;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod overview;
mod reason;
mod report;
pub mod sarif;
mod scan;
mod schema;
mod scoring;
pub mod server_json;
pub mod signing;
mod suite;
mod supersede;
pub mod terminal;
mod text;
mod verdict;
mod view;
pub mod words;

pub use api_use::{ApiUse, Apis, Handling};
pub use basis::Basis;
pub use check::CheckText;
pub use clients::{Breach, Client, ClientFit, Place, TokenCost, ToolTokens};
pub use combine::{Adjusted, Adjustment};
pub use evaluation::*;
pub use evidence::*;
pub use files::{
    MAX_FILE_BYTES, ReadError, ReadProblem, decode_text, parse_json, read_json, read_text,
};
pub use finding::*;
pub use report::*;
pub use scan::*;
pub use schema::json_schema;
pub use scoring::{Measured, score};
pub use suite::{SUITE, Suite, SuiteScore};
pub use text::{to_json, visible};
pub use verdict_method::{Functional, Grade, Outcome, Score, Severity};
pub use view::Gate;
