//! Profiles: launch settings, sample files and example calls that a maintainer or reviewer adds.

mod contents;
mod file;
mod starter;

pub(crate) use self::contents::Example;
pub use self::contents::Profile;
pub use self::starter::starter_profile;
