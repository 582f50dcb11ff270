//! The forms in which a secret or a marker can travel.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

/// The text itself, in hex, and in base64 from each of the three offsets that it can have.
pub(crate) fn disguises(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_owned(), hex::encode(text)];
    for offset in 0..3 {
        let bytes = [&[0; 2][..offset], text.as_bytes()].concat();
        // The characters at either end also hold bits of the neighbouring bytes.
        let own = (offset * 8).div_ceil(6)..bytes.len() * 8 / 6;
        for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            forms.extend(engine.encode(&bytes).get(own.clone()).map(str::to_owned));
        }
    }
    forms.dedup();
    forms
}
