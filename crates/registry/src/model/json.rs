//! Documents and ids as they are stored.

use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::{Error, Result};

/// JSON escapes NUL, so any text can be stored this way on both databases.
pub fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub fn decode<T: DeserializeOwned>(json: impl AsRef<str>) -> Result<T> {
    // A report nests deeper than the default limit, and what we stored was bounded on its way in.
    let mut parser = serde_json::Deserializer::from_str(json.as_ref());
    parser.disable_recursion_limit();
    T::deserialize(&mut parser)
        .map_err(|error| Error::Internal(format!("a stored record is damaged: {error}")))
}

pub fn decode_all<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.into_iter().map(decode).collect()
}

pub fn decode_id(text: &str) -> Result<Uuid> {
    text.parse().map_err(|error| Error::Internal(format!("a stored id is damaged: {error}")))
}
