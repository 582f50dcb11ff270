//! How a server is started, and the ways to start it that its package documents.

mod addresses;
mod command;
mod credentials;
mod keys;
mod manifest;
mod over_http;
mod readme;
mod recipe;

pub use self::command::{Launch, refusal_of_file};
pub use self::credentials::in_the_form_of;
pub(crate) use self::credentials::is_a_credential;
pub use self::recipe::{Extent, Recipe};
use crate::install::Installed;

/// The documented ways to start it, the likeliest first.
pub fn recipes(installed: &Installed) -> Vec<Recipe> {
    let manifest = installed.server_json.as_deref();
    let declared = manifest.and_then(|text| manifest::recipe(text, &installed.subject.name));
    declared.into_iter().chain(readme::recipes(installed)).collect()
}
