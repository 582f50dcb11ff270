//! The services of one session.

use verdict_provision::services::Running;
use verdict_record::Stop;
use verdict_report::{Obstacle, ObstacleKind};

use super::context::Context;
use crate::error::Halt;

#[derive(Default)]
pub(crate) struct Services(pub Vec<Running>);

impl Services {
    /// One that does not start is our obstacle.
    pub(super) fn start(context: &Context) -> Result<Self, Halt> {
        let start = |seeded: &verdict_provision::services::Seeded| {
            seeded.start().map_err(|error| {
                let cause = format!("Our {} did not start: {error}.", seeded.service.title);
                context.recorder.run().lost_service.get_or_insert(cause.clone());
                let obstacle = Obstacle {
                    kind: ObstacleKind::NeedsProgram,
                    message: cause,
                    hint: None,
                    output: None,
                };
                Halt::Stopped(Stop::NotInstalled(obstacle).into())
            })
        };
        context.world.provided.back_ends.iter().map(start).collect::<Result<_, _>>().map(Self)
    }

    /// Notes one that has ended, since nothing that a server did without it can be judged.
    pub(super) fn note_any_loss(&self, context: &Context) {
        if let Some(loss) = self
            .0
            .iter()
            .find_map(|it| Some(format!("Our {} failed: {}.", it.service.title, it.ending()?)))
        {
            context.recorder.run().lost_service.get_or_insert(loss);
        }
    }

    /// All that they hold, if each can tell.
    pub fn state(&self) -> Option<String> {
        self.0.iter().map(Running::state).collect()
    }
}
