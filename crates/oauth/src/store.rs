//! A user's sign-ins, in files that only that user can read.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use url::Url;

use crate::grant::Grant;

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// A file that is missing or damaged only means signing in again.
    pub fn load(&self, server: &Url) -> Option<Grant> {
        serde_json::from_slice(&fs::read(self.file(server)).ok()?).ok()
    }

    pub fn save(&self, grant: &Grant) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let draft = NamedTempFile::new_in(&self.folder)?;
        serde_json::to_writer(&draft, grant)?;
        draft.persist(self.file(&grant.server))?;
        Ok(())
    }

    fn file(&self, server: &Url) -> PathBuf {
        let name = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(server.as_str()));
        self.folder.join(format!("{name}.json"))
    }
}
