//! Making obstacles.

use verdict_report::{Obstacle, ObstacleKind};

pub(crate) fn obstacle(
    kind: ObstacleKind,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Obstacle {
    Obstacle { kind, message: message.into(), hint: Some(hint.into()), output: None }
}

pub(crate) fn missing_program(program: &str) -> Obstacle {
    obstacle(
        ObstacleKind::NeedsProgram,
        format!("It needs `{program}`, which the sandbox does not have."),
        "Install it system-wide, or show it to the sandbox with --mount.",
    )
}
