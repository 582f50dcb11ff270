//! A client's configuration in any encoding and syntax: nothing panics, and an error has a true line.
//! `crates/eval/tests/configs` holds seeds.
#![no_main]
#![allow(dead_code, unused_imports)]

extern crate self as verdict_report;

#[path = "../../crates/eval/src/config/mod.rs"]
mod config;
#[path = "../../crates/report/src/files.rs"]
mod files;
#[path = "../../crates/report/src/text.rs"]
mod text;
#[path = "../../crates/report/src/words.rs"]
mod words;

use files::{ReadProblem, parse_json};
use text::visible;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = files::decode_text("", bytes.to_vec(), u64::MAX) else { return };
    for name in ["a.json", "a.toml", "a.yaml"] {
        if let Err(ReadProblem::Syntax { line, cause, .. }) = config::parse(name, &text) {
            assert!((1..=text.split(['\n', '\r']).count() + 1).contains(&line), "{cause}");
            assert!(!cause.is_empty());
        }
    }
});
