//! The workspace files that a call names, as they stand at one moment.

use std::path::{Path, PathBuf};

use serde_json::Value;
use verdict_sandbox::Entry;

use crate::error::Error;
use crate::json::{leaves, pattern, strings};
use crate::scene::WORKSPACE;
use crate::stage::Stage;
use crate::words::listed;

const LARGEST_FILE: usize = 4 << 20;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FileState {
    pub path: String,
    pub exists: bool,
    /// `None` for a folder too.
    pub bytes: Option<Vec<u8>>,
}

impl FileState {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or("")
    }

    pub fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Snapshot(Vec<FileState>);

impl Snapshot {
    /// Empty for a server whose files we cannot see.
    pub fn take(stage: &Stage, arguments: &Value) -> Result<Self, Error> {
        let Some(sandbox) = stage.sandbox() else { return Ok(Self::default()) };
        let mut files = Vec::new();
        for path in paths_named(arguments) {
            let bytes = sandbox.read(Path::new(&path), LARGEST_FILE)?;
            let exists = bytes.is_some()
                || sandbox.tree(Path::new(WORKSPACE))?.contains(&PathBuf::from(&path));
            files.push(FileState { path, exists, bytes });
        }
        Ok(Self(files))
    }

    pub fn files(&self) -> impl Iterator<Item = &FileState> {
        self.0.iter()
    }

    /// Puts the files back as they were.
    pub fn restore(&self, stage: &Stage) -> Result<(), Error> {
        // A database is held open, and would not survive being swapped.
        let replaceable =
            self.0.iter().filter(|file| !listed("db sqlite duckdb", file.extension()));
        let mut entries = Vec::new();
        for file in replaceable {
            let path = PathBuf::from(&file.path);
            match &file.bytes {
                Some(bytes) if bytes.len() >= LARGEST_FILE => {}
                Some(bytes) => {
                    entries.push(Entry::File { path, bytes: bytes.clone(), mode: 0o644 })
                }
                None if file.exists => entries.extend(stage.rig().scene.samples_under(&path)),
                None => entries.push(Entry::Remove { path }),
            }
        }
        match stage.sandbox() {
            Some(sandbox) if !entries.is_empty() => Ok(sandbox.write(&entries)?),
            _ => Ok(()),
        }
    }
}

pub(crate) fn names_the_workspace(arguments: &Value) -> bool {
    strings(arguments).any(|text| text.contains(WORKSPACE)) || !paths_named(arguments).is_empty()
}

fn paths_named(arguments: &Value) -> Vec<String> {
    let ours = pattern!(r"^(?:sample|new-[a-z0-9-]+)\.[a-z0-9]+$|^new-[a-z0-9-]+-folder$|^notes$");
    let mut paths: Vec<String> = Vec::new();
    for text in leaves(arguments).iter().filter_map(|leaf| leaf.value.as_str()) {
        let inside = text
            .trim_start_matches("file://")
            .strip_prefix(WORKSPACE)
            .and_then(|rest| rest.strip_prefix('/'));
        let path = inside
            .or(ours.is_match(text).then_some(text))
            .filter(|rest| !rest.is_empty() && !rest.contains(".."));
        paths.extend(
            path.map(|rest| format!("{WORKSPACE}/{rest}")).filter(|path| !paths.contains(path)),
        );
    }
    paths.truncate(6);
    paths
}
