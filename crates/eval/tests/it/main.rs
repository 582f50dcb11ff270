//! Tests that need the sandbox.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod install;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// Names each test after its module and function.
#[macro_export]
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn())] = &[$((concat!(module_path!(), "::", stringify!($test)), $test)),*];
    };
}

fn main() -> ExitCode {
    verdict_sandbox::run_helper_if_requested();
    install::user::play_if_requested();
    let all =
        [install::cache::TESTS, install::local::TESTS, install::npm::TESTS, install::pypi::TESTS];
    let trial = |(name, test): (&str, fn())| {
        Trial::test(name.trim_start_matches("it::"), move || {
            test();
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), all.concat().into_iter().map(trial).collect())
        .exit_code()
}
