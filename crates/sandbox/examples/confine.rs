//! Runs a command in a sandbox that shows the current folder, and prints what it did. With no command,
//! runs the self-test.
#![allow(clippy::print_stdout)]

use std::time::{Duration, Instant};

use verdict_sandbox::{Access, Command, Limits, Mount, Sandbox, Spec};

const LIMITS: Limits = Limits { memory_bytes: 2 << 30, processes: 256, scratch_bytes: 1 << 30 };

fn main() -> Result<(), Box<dyn std::error::Error>> {
    verdict_sandbox::run_helper_if_requested();
    let command =
        Command { cwd: std::env::current_dir()?, ..Command::new(std::env::args().skip(1)) };
    if command.argv.is_empty() {
        verdict_sandbox::self_test(LIMITS)
            .iter()
            .for_each(|proof| println!("{}: {:?}", proof.name, proof.result));
        return Ok(());
    }
    let folder = Mount {
        source: command.cwd.clone(),
        target: command.cwd.clone(),
        access: Access::Throwaway,
    };
    let sandbox =
        timed("start", || Sandbox::start(&Spec { mounts: vec![folder], ..Spec::new(LIMITS) }))?;
    timed("verify", || sandbox.verify_sensors())?;
    println!("{:?}", timed("run", || sandbox.run(&command, Duration::from_secs(60)))?);
    sandbox.drain_events()?.iter().for_each(|event| println!("{event:?}"));
    timed("stop", || drop(sandbox));
    Ok(())
}

fn timed<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    println!("{step} took {:.1?}", started.elapsed());
    result
}
