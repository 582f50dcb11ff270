//! `completions` and `man`, both made from the command line's own definition.

use std::io;
use std::path::Path;

use clap::Command;
use clap_complete::Shell;

use crate::exit::{Exit, Failure};
use crate::output;

pub fn completions(mut cli: Command, shell: Shell) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut cli, env!("CARGO_BIN_NAME"), &mut script);
    // For bash, clap_complete spells the dash in our name in two ways, and then nothing matches.
    print(&String::from_utf8_lossy(&script).replace("mcp__subcmd__verdict", "mcp__verdict"))
}

/// Prints the main page, or writes it and one for each command into `folder`.
pub fn man(cli: Command, folder: Option<&Path>) -> Result<Exit, Failure> {
    let command = cli.disable_help_subcommand(true);
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page).map_err(Failure::machine)?;
        return print(&String::from_utf8_lossy(&page));
    };
    let write = || -> io::Result<()> {
        std::fs::create_dir_all(folder)?;
        clap_mangen::generate_to(command, folder)
    };
    write().map_err(|error| {
        Failure::input(format!("cannot write the manual to {}: {error}", folder.display()))
    })?;
    Ok(Exit::Success)
}

fn print(text: &str) -> Result<Exit, Failure> {
    output::print(text).map(|()| Exit::Success)
}
