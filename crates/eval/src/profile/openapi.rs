//! The OpenAPI file that a profile names.

use std::path::Path;

use serde_json::Value;
use verdict_provision::apis::Library;
use verdict_report::{read_text, visible};

const MOST_BYTES: u64 = 32 << 20;

/// Its name and its content, or else a warning.
pub(super) fn read(path: &Path) -> Result<(String, Value), String> {
    let unusable = |cause: String| {
        format!("{}; the check goes on with no description from it", visible(&cause, 600))
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let text = read_text(path, MOST_BYTES).map_err(|error| unusable(error.to_string()))?;
    let document = crate::config::parse_syntax(&name, &text)
        .map_err(|problem| unusable(format!("{}: {problem}", path.display())))?;
    match Library::fault_in(&document) {
        Some(fault) => Err(unusable(format!("{} {fault}", path.display()))),
        None => Ok((name, document)),
    }
}
