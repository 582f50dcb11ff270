//! Files, as a record keeps them: as text, so that a secret in one can be found and hidden.

use std::hash::{BuildHasher, RandomState};

use verdict_provision::samples::is_of_type;
use verdict_record::{Content, FileState};

use super::office::{first_sheet, office_text};

const MOST_TEXT_BYTES: usize = 64 << 10;
const BUDGET_BYTES: usize = 4 << 20;

pub(crate) struct FileBytes {
    pub path: String,
    pub exists: bool,
    /// `None` for a folder too.
    pub bytes: Option<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Files {
    hasher: RandomState,
    bytes_kept: usize,
}

impl Files {
    pub fn state_of(&mut self, file: &FileBytes) -> FileState {
        let mut state = FileState { path: file.path.clone(), exists: file.exists, content: None };
        let Some(bytes) = &file.bytes else { return state };
        let text = str::from_utf8(bytes).ok();
        let readable = Some(text.map_or_else(
            || {
                office_text(bytes)
                    .unwrap_or_else(|| sqlite_version(bytes) + &readable_stretches(bytes))
            },
            str::to_owned,
        ))
        .filter(|text| text.len() <= MOST_TEXT_BYTES && self.bytes_kept < BUDGET_BYTES);
        self.bytes_kept += readable.as_ref().map_or(0, String::len);
        state.content = Some(Content {
            bytes: bytes.len(),
            fingerprint: self.hasher.hash_one(bytes),
            is_text: text.is_some(),
            text: readable,
            first_sheet: first_sheet(bytes).filter(|_| self.bytes_kept < BUDGET_BYTES),
            is_of_its_type: is_of_type(state.extension(), bytes),
        });
        state
    }
}

/// The number that `PRAGMA user_version` sets, which is no text.
fn sqlite_version(bytes: &[u8]) -> String {
    let version = bytes
        .get(60..)
        .filter(|_| bytes.starts_with(b"SQLite format 3"))
        .and_then(<[u8]>::first_chunk);
    version.map(|it| format!("user_version is {}.\n", u32::from_be_bytes(*it))).unwrap_or_default()
}

fn readable_stretches(bytes: &[u8]) -> String {
    const SHORTEST: usize = 6;
    let is_noise = |c: char| c.is_control() && c != '\n';
    let stretches = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().split(is_noise));
    stretches.filter(|stretch| stretch.len() >= SHORTEST).collect::<Vec<_>>().join("\n")
}
