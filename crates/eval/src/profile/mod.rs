//! Profiles: launch settings, sample files and example calls that a maintainer or reviewer adds.

mod contents;
mod file;
mod openapi;
mod saved;
mod starter;

pub(crate) use self::contents::Example;
pub use self::contents::Profile;
pub(crate) use self::saved::Saved;
pub use self::starter::starter_profile;
