//! `admin`: the operator's tasks. Each works before `serve` and beside it.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;
use verdict_eval::target::{Invocation, Target};
use verdict_registry::operator::{Listed, STARTER_LIST, Starter};
use verdict_registry::{Category, Launch, Registry, accounts};
use verdict_report::words::wire_name;
use verdict_report::{MAX_FILE_BYTES, parse_json, read_json, visible};

use super::{StoreArgs, block_on, fleet};
use crate::exit::{Exit, Failure};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Subcommand)]
enum Task {
    /// Queue a server for evaluation, and print its entry's id
    Add(Add),
    /// Queue each server of a starter list that has no entry yet, and print their ids
    Seed {
        /// A JSON list of servers [default: the one built in]
        file: Option<PathBuf>,
    },
    /// Take in what is new in an official MCP Registry, once, and print the counts
    Sync {
        /// The registry's base address
        #[arg(value_name = "URL")]
        source: verdict_registry::fetch::Service,
    },
    /// Show every entry and its state
    List {
        /// The output's format
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
    /// Make a reviewer's account, or replace its password, and print the password
    AddReviewer {
        /// Shown beside the reviewer's verdicts and acts
        name: String,
        /// Read the password from stdin, and print nothing
        #[arg(long)]
        password_stdin: bool,
    },
    /// End a reviewer's account and sessions
    RemoveReviewer {
        /// The reviewer's name
        name: String,
    },
    /// List, rotate or revoke the keys that sign scores
    #[command(subcommand)]
    Keys(super::keys::Task),
    /// Write the whole registry, as it is at one moment, to a new file
    Backup {
        /// A file that does not exist yet
        file: PathBuf,
    },
    /// Fill an empty registry from a backup
    Restore {
        /// A file from `admin backup`
        file: PathBuf,
    },
    #[command(flatten)]
    Fleet(fleet::Task),
}

#[derive(clap::Args)]
struct Add {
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
    category: Option<Category>,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    output::print(&block_on(perform(args))?)?;
    Ok(Exit::Success)
}

/// Gives what to print. Input is checked first, so that a slip creates no registry.
async fn perform(Args { task, store }: &Args) -> Result<String, Failure> {
    let open = || Registry::open(store.settings());
    let nothing = |()| String::new();
    Ok(match task {
        Task::Add(add) => {
            let launch = add.launch()?;
            format!("{}\n", open().await?.add(&launch, add.category).await?)
        }
        Task::Seed { file } => {
            let servers: Result<Vec<Starter>, _> = match file {
                Some(file) => read_json(file, MAX_FILE_BYTES),
                None => parse_json("the starter list", STARTER_LIST),
            };
            let servers = servers.map_err(Failure::input)?;
            open().await?.add_new(&servers).await?.iter().map(|id| format!("{id}\n")).collect()
        }
        Task::List { format } => {
            let entries = open().await?.list().await?;
            match format {
                Format::Json => output::json(&json!({"entries": entries}))?,
                Format::Text => entries.iter().map(line).collect(),
            }
        }
        Task::AddReviewer { name, password_stdin: true } => {
            let password = read_password()?;
            open().await?.set_reviewer(name, &password).await.map(nothing)?
        }
        Task::AddReviewer { name, password_stdin: false } => {
            let password = accounts::new_password();
            open().await?.set_reviewer(name, &password).await?;
            format!("{password}\n")
        }
        Task::RemoveReviewer { name } => open().await?.remove_reviewer(name).await.map(nothing)?,
        Task::Sync { source } => output::json(&open().await?.sync(source).await?)?,
        Task::Keys(task) => task.perform(&open().await?).await?,
        Task::Backup { file } => existing(store).await?.backup(file).await.map(nothing)?,
        Task::Fleet(task) => fleet::perform(task, &existing(store).await?).await?,
        Task::Restore { file } => open().await?.restore(file).await.map(nothing)?,
    })
}

async fn existing(store: &StoreArgs) -> Result<Registry, Failure> {
    let settings = store.settings();
    if settings.database.is_none() && !settings.sqlite_file().is_file() {
        let message = format!("there is no registry in {}", settings.data.display());
        return Err(Failure::input(message).with_hint("name its folder with --data"));
    }
    Ok(Registry::open(settings).await?)
}

fn line(entry: &Listed) -> String {
    let reason = entry.reason.as_ref().map(|reason| format!("  ({})", visible(reason, 300)));
    format!(
        "{}  {:9}  {}{}\n",
        entry.entry_id,
        wire_name(entry.state),
        entry.locator,
        reason.unwrap_or_default()
    )
}

fn read_password() -> Result<String, Failure> {
    if io::stdin().is_terminal() {
        return Err(Failure::input(
            "--password-stdin needs a pipe or a file, as a terminal would show it",
        ));
    }
    let line = io::stdin().lines().next().transpose();
    Ok(line
        .map_err(|error| Failure::input(format!("cannot read the password: {error}")))?
        .unwrap_or_default())
}

impl Add {
    fn launch(&self) -> Result<Launch, Failure> {
        let Invocation { target, args, bin, .. } =
            Invocation::parse(Some(&self.target), &self.args, Path::new(".")).map_err(|error| {
                Failure::Input { message: error.to_string(), hint: error.hint().map(str::to_owned) }
            })?;
        let shown = target.to_string();
        match &target {
            Target::Npm { .. } | Target::Pypi { .. } => {}
            Target::Remote { url } if url.eq_ignore_ascii_case(&shown) => {}
            Target::Remote { .. } => {
                return Err(Failure::input(
                    "the URL seems to hold a secret, and a listed URL is public",
                ));
            }
            _ => {
                return Err(Failure::input(
                    "a registry lists only packages and URLs, which anyone can check again",
                )
                .with_hint("`mcp-verdict check` evaluates a local command or file"));
            }
        }
        let variable = |setting: &String| match setting.contains('=') {
            true => crate::check::variable(setting),
            false => Err(Failure::input("write --env NAME=VALUE: the value is published")),
        };
        let env = self.env.iter().map(variable).collect::<Result<_, _>>()?;
        Ok(Launch { target: shown.parse()?, bin: self.bin.clone().or(bin), env, args })
    }
}
