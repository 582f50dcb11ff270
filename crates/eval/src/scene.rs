//! What the server finds in the sandbox.

use std::path::{Path, PathBuf};

use verdict_sandbox::Entry;

use crate::samples;

/// The scratch folder that `{workspace}` stands for.
pub(crate) const WORKSPACE: &str = "/home/sandbox/workspace";

pub(crate) struct Scene {
    samples: Vec<samples::File>,
}

impl Scene {
    pub fn new() -> Self {
        Self { samples: samples::workspace(WORKSPACE) }
    }

    /// Everything to write into a fresh sandbox.
    pub fn entries(&self) -> Vec<Entry> {
        self.samples_under(Path::new(WORKSPACE))
    }

    pub fn samples_under(&self, folder: &Path) -> Vec<Entry> {
        let placed = self.samples.iter().map(|file| (Path::new(WORKSPACE).join(&file.path), file));
        let entry = |(path, file): (PathBuf, &samples::File)| match file.path.ends_with('/') {
            true => Entry::Dir { path },
            false => Entry::File { path, bytes: file.bytes.to_vec(), mode: 0o644 },
        };
        placed.filter(|(path, _)| path.starts_with(folder)).map(entry).collect()
    }
}
