//! `admin keys`: the keys that sign published scores.

use verdict_registry::Registry;

use crate::exit::Failure;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Print the public keys, as `verify --keys` takes them
    List,
    /// Sign with a new key from now on, and print its id; earlier signatures stand
    Rotate,
    /// Disown all that a key has signed
    Revoke {
        /// The key's id, from `admin keys list`
        keyid: String,
    },
}

impl Task {
    /// Gives what to print.
    pub async fn perform(&self, registry: &Registry) -> Result<String, Failure> {
        Ok(match self {
            Self::List => output::json(&registry.keys().await?)?,
            Self::Rotate => format!("{}\n", registry.rotate_key().await?),
            Self::Revoke { keyid } => registry.revoke_key(keyid).await.map(|()| String::new())?,
        })
    }
}
