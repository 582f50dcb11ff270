//! Seals secrets under a key that is in no database and no backup.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::RngExt;
use rand::rngs::StdRng;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use uuid::Uuid;

use super::db::connection::private_folder;
use crate::model::json::{decode, encode};
use crate::model::setup::{Secrets, TestSetup};
use crate::model::token;
use crate::{Error, Result};

const SHORTEST_KEY: usize = 32;

/// They open only for this entry and these hosts, so an edit of the database cannot send them elsewhere.
pub fn seal(
    key_file: &Path,
    (entry, setup): (Uuid, &TestSetup),
    secrets: &Secrets,
) -> Result<String> {
    if !key_file.exists() {
        create_key(key_file)?;
    }
    let nonce: [u8; NONCE_LEN] = rand::make_rng::<StdRng>().random();
    let mut bytes = encode(secrets)?.into_bytes();
    key(key_file)?
        .seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            purpose(entry, setup),
            &mut bytes,
        )
        .map_err(Error::internal)?;
    Ok(BASE64_STANDARD.encode([&nonce[..], &bytes].concat()))
}

pub fn open(key_file: &Path, (entry, setup): (Uuid, &TestSetup), sealed: &str) -> Result<Secrets> {
    let key = key(key_file)?;
    let open = || {
        let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut()?;
        let plain =
            key.open_in_place(Nonce::assume_unique_for_key(*nonce), purpose(entry, setup), rest);
        decode(String::from_utf8(plain.ok()?.to_vec()).ok()?).ok()
    };
    open().ok_or_else(lost)
}

fn lost() -> Error {
    Error::invalid(
        "the key to its secrets is missing or is another; restore it, or give them again",
    )
}

fn purpose(entry: Uuid, setup: &TestSetup) -> Aad<String> {
    Aad::from(setup.hosts.iter().fold(entry.to_string(), |text, host| format!("{text} {host}")))
}

fn key(file: &Path) -> Result<LessSafeKey> {
    let text = match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(lost()),
        read => read.map_err(Error::file(file))?,
    };
    if text.trim_ascii().len() < SHORTEST_KEY {
        return Err(Error::invalid("the secrets' key must have 32 random characters or more"));
    }
    let key = UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(text.trim_ascii()));
    key.map(LessSafeKey::new).map_err(Error::internal)
}

/// Writers take turns, so no two make one at once.
fn create_key(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    private_folder(folder)?;
    let create = || {
        let mut draft = NamedTempFile::new_in(folder)?;
        writeln!(draft, "{}", token::secret())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist_noclobber(file).map(drop)?)
    };
    create().map_err(Error::file(file))
}
