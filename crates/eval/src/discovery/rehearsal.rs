//! Starts that only ask the server something, and are no part of an evaluation.

use std::time::Duration;

use verdict_provision::{Watch, World};

use crate::error::{Error, Halt};
use crate::limits::Limits;
use crate::phases::list::list;
use crate::pipeline::Tested;
use crate::session::{Context, Session};

const HELP_TIMEOUT: Duration = Duration::from_secs(15);

/// What it prints with the launch of this world, which asks for help.
pub(super) fn help_text(world: World, limits: Limits) -> String {
    let context = Context::new(world, limits, None);
    let output = context.sandbox(Watch::Sealed).ok().and_then(|sandbox| {
        sandbox.run(&context.world.command(Watch::Sealed), HELP_TIMEOUT.min(limits.start)).ok()
    });
    output.map(|output| format!("{}\n{}", output.stdout, output.stderr)).unwrap_or_default()
}

/// Starts it and lists its tools. No tool is called.
pub(super) fn rehearse(world: World, limits: Limits) -> Result<Tested, Error> {
    let context = Context::new(world, limits, None);
    match Session::start(&context, Watch::Observed).and_then(|mut session| list(&mut session)) {
        Ok(()) => {}
        Err(Halt::Stopped(stop)) => context.recorder.run().stop = Some(*stop),
        Err(Halt::Ours(error)) => return Err(error),
    }
    Ok(Tested::of(context.recorder.take_run()))
}
