//! What to evaluate: a package, a local command or a URL, however the user wrote it.

mod credentials;
mod error;
mod invocation;
mod launcher;
mod manifest;
mod package;
mod parse;
mod remote;
mod spelling;
#[cfg(test)]
mod tests;

pub use self::credentials::{looks_like_key, without_credentials};
pub use self::error::TargetError;
pub use self::invocation::{Invocation, Manifest, Target};
pub use self::launcher::program_name;
pub use self::package::{is_requirement, normalize_pypi_name};
pub use self::parse::command_words;
pub use self::remote::{parse_header, url as remote_target};
pub use self::spelling::{is_pypi_pin, pypi_requirement, split_npm_spec};
