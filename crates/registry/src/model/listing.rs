//! How an entry is filed. None of it touches the score.

use crate::{Category, Target};

pub struct Listing {
    /// Without a version.
    pub target: Target,
    pub name: String,
    pub vendor: Option<String>,
    pub category: Category,
}
