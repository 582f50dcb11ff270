//! How a terminal report is laid out.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// The column at which to wrap.
    pub width: usize,
    pub color: bool,
    /// Show every tool and problem, however many.
    pub verbose: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 100, color: false, verbose: false }
    }
}
