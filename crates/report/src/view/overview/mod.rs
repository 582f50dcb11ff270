//! What is said of several configured servers together.

mod facts;
mod line;
mod risk;

pub use self::facts::facts;
pub(crate) use self::line::tally;
pub use self::line::{Line, Row, Standing};
pub use self::risk::{Risk, RiskKind};
