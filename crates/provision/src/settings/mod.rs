//! A server's settings: those that the user gives, that a manifest declares, and that we make up.

mod declared;
mod user;
pub mod values;

pub(crate) use self::declared::{Declared, Setting, example, is_a_bare_flag};
pub use self::user::UserSettings;
pub use self::values::expanded;
