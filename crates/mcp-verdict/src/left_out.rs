//! What stands for the registry's commands in a build without them, so that `--help` is whole.

use std::ffi::OsString;

use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true, hide = true)]
    _words: Vec<OsString>,
}

pub fn run<T>(_: &T) -> Result<Exit, Failure> {
    Err(Failure::machine("this command was left out of this build")
        .with_hint("build it with the feature `registry`, which is on by default"))
}
