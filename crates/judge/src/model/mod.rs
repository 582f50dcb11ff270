//! What a server offers, as far as its definitions and replies tell.

mod callable;
mod catalogue;
pub mod cost;
mod facts;
mod files;
pub mod page;
mod role;
mod schema;
mod shape;

pub use self::callable::Callable;
pub use self::catalogue::Catalogue;
pub use self::facts::{Fact, facts_in_arguments, facts_in_reply};
pub use self::files::{names_the_workspace, paths_named};
pub use self::role::Role;
pub use self::shape::{Bounds, Form, Property, Shape, TextRules};
