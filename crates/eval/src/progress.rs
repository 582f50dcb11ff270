//! What an evaluation says of itself as it goes.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Step(String),
    /// `name` is the server's own text.
    Items {
        step: &'static str,
        done: usize,
        total: usize,
        name: String,
    },
}

pub(crate) type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);
