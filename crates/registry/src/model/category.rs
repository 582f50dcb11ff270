//! What a server is for. It files an entry and never touches its score.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Cloud,
    Communication,
    Data,
    Development,
    Documents,
    Files,
    Knowledge,
    Shell,
    Web,
    #[default]
    Other,
}

impl Category {
    pub const ALL: [Self; 10] = [
        Self::Cloud,
        Self::Communication,
        Self::Data,
        Self::Development,
        Self::Documents,
        Self::Files,
        Self::Knowledge,
        Self::Shell,
        Self::Web,
        Self::Other,
    ];

    pub fn label(self) -> String {
        format!("{self:?}")
    }

    /// As it is written in an address, in JSON and on the command line.
    pub fn slug(self) -> String {
        self.label().to_lowercase()
    }
}

impl FromStr for Category {
    type Err = Error;

    fn from_str(slug: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|category| category.slug() == slug).ok_or_else(|| {
            Error::Invalid(format!("a category is one of {}", Self::ALL.map(Self::slug).join(", ")))
        })
    }
}
