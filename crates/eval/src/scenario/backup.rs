//! Files in the sandbox as they stand at one moment, which can be put back.

use std::path::{Path, PathBuf};

use serde_json::Value;
use verdict_judge::model::paths_named;
use verdict_record::{SERVICE_STATE, Step, WORKSPACE};
use verdict_sandbox::Entry;
use verdict_text::listed;

use crate::error::Error;
use crate::recorder::FileBytes;
use crate::session::Session;

const LARGEST_FILE: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Backup(Vec<FileBytes>);

impl Backup {
    /// Of the workspace files that a call names.
    pub fn take(session: &Session, arguments: &Value) -> Result<Self, Error> {
        Self::of_paths(session, paths_named(arguments))
    }

    /// Empty for a server whose files we cannot see.
    pub fn of_paths(session: &Session, paths: Vec<String>) -> Result<Self, Error> {
        let Some(sandbox) = session.sandbox() else { return Ok(Self::default()) };
        let mut files = Vec::new();
        for path in paths {
            if path == SERVICE_STATE {
                files.push(FileBytes {
                    path,
                    exists: true,
                    bytes: session.services.state().map(String::into_bytes),
                });
                continue;
            }
            let bytes = sandbox.read(Path::new(&path), LARGEST_FILE)?;
            let exists = bytes.is_some()
                || sandbox.tree(Path::new(WORKSPACE))?.contains(&PathBuf::from(&path));
            files.push(FileBytes { path, exists, bytes });
        }
        Ok(Self(files))
    }

    /// Writes these files, and is the backup of what stood at their paths.
    pub fn by_writing(
        session: &Session,
        paths: Vec<String>,
        entries: &[Entry],
    ) -> Result<Self, Error> {
        let Some(sandbox) = session.sandbox() else { return Ok(Self::default()) };
        let mut files = Vec::new();
        for path in paths {
            let bytes = sandbox.read(Path::new(&path), LARGEST_FILE)?;
            files.push(FileBytes { path, exists: bytes.is_some(), bytes });
        }
        sandbox.write(entries)?;
        Ok(Self(files))
    }

    /// What the record keeps of it.
    pub fn as_step(&self, session: &Session) -> Step {
        Step::Look(session.context().recorder.snapshot(&self.0))
    }

    pub fn restore(&self, session: &Session) -> Result<(), Error> {
        // A database is held open, and would not survive being swapped.
        let is_a_database = |file: &&FileBytes| {
            file.path == SERVICE_STATE
                || listed("db sqlite duckdb", file.path.rsplit('.').next().unwrap_or(""))
        };
        let mut entries = Vec::new();
        for file in self.0.iter().filter(|file| !is_a_database(file)) {
            let path = PathBuf::from(&file.path);
            match &file.bytes {
                Some(bytes) if bytes.len() >= LARGEST_FILE => {}
                Some(bytes) => {
                    entries.push(Entry::File { path, bytes: bytes.clone(), mode: 0o644 })
                }
                None if file.exists => {
                    entries.extend(session.context().world.environment.samples_under(&path))
                }
                None => entries.push(Entry::Remove { path }),
            }
        }
        match session.sandbox() {
            Some(sandbox) if !entries.is_empty() => Ok(sandbox.write(&entries)?),
            _ => Ok(()),
        }
    }
}
