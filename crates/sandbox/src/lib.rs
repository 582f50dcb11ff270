//! Confines a process and says what it did.
//!
//! Three processes share the work. The caller holds a [`Sandbox`] and answers its network traffic. A
//! launcher, which is the caller's own binary run again, prepares the mounts and becomes bubblewrap.
//! Inside, the same binary is PID 1: it starts commands, traces them and enforces the limits.
//! `docs/sandbox.md` says what this does and does not promise.
#![allow(unsafe_code)]

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!(
    "the sandbox needs Linux on x86-64 or aarch64; elsewhere, use a Linux virtual machine"
);

mod control;
mod copy;
mod error;
mod helper;

mod init;
mod launch;
mod load;
mod log;
mod process;
mod relay;
mod sandbox;
mod self_test;
mod sink;
mod spec;
mod sys;
mod wire;

pub use error::Error;
use helper::{INIT_FLAG, LAUNCHER_FLAG, PROBE_FLAG};
#[doc(hidden)]
pub use launch::etc::CA_BUNDLE;
pub use load::slowdown;
pub use process::{Output, Process};
pub use relay::parse_relay_host;
pub use sandbox::Sandbox;
pub use self_test::{Proof, self_test};
pub use sink::Response;
pub use spec::{Access, Command, Entry, Limits, Mount, Spec};
pub use verdict_record::{Change, Event, Exit, HOME, Limit};

/// Call this on the first line of `main`. When the binary was run again as part of a sandbox, it plays
/// that part and never returns.
pub fn run_helper_if_requested() {
    use std::io::Write;

    let outcome = match std::env::args_os().nth(1).as_ref().and_then(|flag| flag.to_str()) {
        Some(LAUNCHER_FLAG) => launch::main(),
        Some(INIT_FLAG) => init::main(),
        Some(PROBE_FLAG) => self_test::probe(),
        _ => return,
    };
    if let Err(error) = &outcome {
        let _ = writeln!(std::io::stderr(), "{error}");
    }
    std::process::exit(i32::from(outcome.is_err()))
}
