//! `policy REPORT`: the least that a server needs, for the sandbox that people will run it in.

use std::path::PathBuf;

use verdict_eval::policy::{Needs, Sandbox};

use crate::exit::{Exit, Failure, current_folder};
use crate::output::{self, Label};
use crate::saved::ReadArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A report from `check --format json`; `-` reads stdin
    report: PathBuf,
    /// The sandbox to write it for: sandbox-runtime, vscode or toolhive
    #[arg(long = "for", value_name = "SANDBOX")]
    sandbox: Sandbox,
    /// A folder that the server is to work in; repeatable [default: the project's]
    #[arg(long = "folder", value_name = "DIR")]
    folders: Vec<String>,
    #[command(flatten)]
    saved: ReadArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let needs = Needs::of(&args.saved.read(&args.report)?)?;
    let folders = match args.sandbox {
        _ if !args.folders.is_empty() => args.folders.clone(),
        Sandbox::VsCode => vec!["${workspaceFolder}".to_owned()],
        _ => vec![current_folder()?.display().to_string()],
    };
    output::print(&output::json(&needs.policy(args.sandbox, &folders))?)?;
    // JSON has no comments, and these sandboxes may refuse a key that they do not know.
    needs.remarks().iter().for_each(|remark| output::tell(Label::Warning, remark));
    output::tell(Label::Help, args.sandbox.advice());
    Ok(Exit::Success)
}
