//! `admin add`: a server as `check` takes it, so long as a registry can list it.

use std::path::Path;

use verdict_eval::target::{Invocation, Target, TargetError};
use verdict_registry::{Category, Launch, Target as Listable};

use crate::exit::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// npm:NAME[@VERSION], pypi:NAME[==VERSION], a package URL or a server's URL
    target: String,
    /// The server's arguments, which are published
    #[arg(last = true, value_name = "SERVER_ARGS")]
    args: Vec<String>,
    /// The program to run, when the package has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Set a variable for the server; it is published, so it must not be a secret
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Where it is listed
    #[arg(long, value_name = "NAME")]
    pub category: Option<Category>,
    #[command(flatten)]
    pub setup: super::setup::SetupArgs,
}

impl Args {
    pub fn launch(&self) -> Result<Launch, Failure> {
        let invocation = Invocation::parse(Some(&self.target), &self.args, Path::new("."));
        let invocation =
            invocation.map_err(|error| Failure::input(&error).with_hint(hint(&error)))?;
        if let Some(refusal) = refusal(&invocation) {
            return Err(Failure::input(refusal).with_hint(Listable::FORMS));
        }
        let variable = |setting: &String| match setting.contains('=') {
            true => crate::check::variable(setting),
            false => Err(Failure::input("write --env NAME=VALUE: the value is published")),
        };
        let launch = Launch {
            bin: self.bin.clone().or(invocation.bin),
            env: self.env.iter().map(variable).collect::<Result<_, _>>()?,
            args: invocation.args,
            ..invocation.target.to_string().parse::<Listable>()?.into()
        };
        launch.check_publishable()?;
        Ok(launch)
    }
}

fn refusal(
    Invocation { target, with, python, headers, manifest, .. }: &Invocation,
) -> Option<&str> {
    let says_more =
        !with.is_empty() || python.is_some() || !headers.is_empty() || manifest.is_some();
    match target {
        Target::Local { .. } | Target::Bundle { .. } => {
            Some("a registry lists only packages and URLs, which anyone can check again")
        }
        Target::Remote { url } if !url.eq_ignore_ascii_case(&target.to_string()) => {
            Some("the URL seems to hold a secret, and a listed URL is public")
        }
        // Started without them, the server could be blamed for what we left out.
        _ if says_more => {
            Some("a registry cannot keep a server.json, more packages, a Python version or headers")
        }
        _ => None,
    }
}

/// The hint of `check`, if all that it suggests can be listed.
fn hint(error: &TargetError) -> &str {
    let can_be_listed = |hint: &&str| {
        let mut suggestions = hint.split('`').skip(1).step_by(2);
        hint.contains('`') && suggestions.all(|target| target.parse::<Listable>().is_ok())
    };
    error.hint().filter(can_be_listed).unwrap_or(Listable::FORMS)
}
