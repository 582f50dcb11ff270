//! Why a server did not start or list its tools, and whose fault that is.
//!
//! A failure is the server's only when nothing that we withheld explains it. `docs/launch.md` has the rules.

mod asked;
mod diagnosis;
mod http;
mod launches;
mod obstacles;
mod output;
mod withheld;

pub use self::asked::{variables_asked_for, variables_read};
pub use self::diagnosis::Diagnosis;
pub(crate) use self::http::remote_remedy;
pub use self::launches::is_beyond_guessing;
pub(crate) use self::launches::weighed;
pub(crate) use self::obstacles::obstacle;
pub use self::output::Output;
pub use self::withheld::{missing_dependency, missing_import};
