//! One line of stdio or one HTTP body: nothing panics, and every message found in it is JSON.
#![no_main]
#![allow(dead_code)]

#[path = "../../crates/client/src/frame.rs"]
mod frame;
#[path = "../../crates/client/src/scan.rs"]
mod scan;

use serde::de::IgnoredAny;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    scan::outline(bytes);
    scan::trailing_id(bytes);
    let line = String::from_utf8_lossy(bytes);
    assert!(scan::cost(&line).memory >= line.len());
    assert_eq!(scan::without_lone_surrogates(&line).len(), line.len());
    let pieces = frame::split(&line);
    assert!(!pieces.is_empty());
    for piece in pieces {
        if let frame::Piece::Message { text, .. } = piece {
            serde_json::from_str::<IgnoredAny>(text).unwrap();
        }
    }
});
