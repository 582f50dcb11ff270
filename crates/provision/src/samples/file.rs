//! One sample.

use std::borrow::Cow;

/// A file to write, or an empty folder when the path ends in `/`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    /// Relative to the workspace or repository.
    pub path: String,
    pub bytes: Cow<'static, [u8]>,
}

impl File {
    pub(super) fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: Cow::Owned(bytes.into()) }
    }
}
