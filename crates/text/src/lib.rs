//! Words, phrases and JSON, as the evaluator reads them.
#![doc(hidden)]

mod json;
mod settings;
mod shorten;
mod words;

pub use json::{
    Leaf, as_number, as_text, child, documents, edit_leaves, embedded, leaves, shortened, strings,
};
pub use regex::Regex;
pub use settings::{may_set, names_a_secret};
pub use shorten::{end_of, excerpt, masked, start_of};
pub use words::{Words, listed, mentions};

/// Compiles a regular expression once, on first use.
#[macro_export]
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<$crate::Regex> = std::sync::LazyLock::new(|| {
            $crate::Regex::new(concat!($($part),+)).expect("a fixed pattern is valid")
        });
        &*PATTERN
    }};
}
