//! Some files, as they stood at one moment.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub type Snapshot = Vec<FileState>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileState {
    pub path: String,
    pub exists: bool,
    /// `None` for a folder too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Content>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Content {
    pub bytes: usize,
    /// Equal for equal content within one evaluation, and of no use outside it.
    pub fingerprint: u64,
    pub is_text: bool,
    /// Its text, or the readable stretches of a binary file. `None` past the record's limits.
    pub text: Option<String>,
    /// Whether it begins as its extension promises. `None` for a type with no known signature.
    pub is_of_its_type: Option<bool>,
    /// Of a workbook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_sheet: Option<Sheet>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    /// The text of each cell that has any, by its address.
    pub cells: BTreeMap<String, String>,
}

impl FileState {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or("")
    }

    pub fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// What can be read in it, whatever its type.
    pub fn readable(&self) -> Option<&str> {
        self.content.as_ref()?.text.as_deref()
    }

    /// The whole of a text file.
    pub fn text(&self) -> Option<&str> {
        self.content.as_ref().filter(|content| content.is_text)?.text.as_deref()
    }

    pub fn fingerprint(&self) -> Option<u64> {
        self.content.as_ref().map(|content| content.fingerprint)
    }
}
