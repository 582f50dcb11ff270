//! `admin`: the operator's tasks. Each works before `serve` and beside it.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use verdict_registry::operator::{Listed, STARTER_LIST, Starter};
use verdict_registry::{Registry, Settings, accounts};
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
    Add(Box<super::add::Args>),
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
        /// Queue its remote servers too
        #[arg(long, env = "MCP_VERDICT_EVALUATE_REMOTE", value_parser = clap::builder::FalseyValueParser::new())]
        evaluate_remote: bool,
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

pub fn run(args: &Args) -> Result<Exit, Failure> {
    output::print(&block_on(perform(args))?)?;
    Ok(Exit::Success)
}

/// Gives what to print. Only a task that puts something in makes a registry where there is none.
async fn perform(Args { task, store }: &Args) -> Result<String, Failure> {
    let open = || Registry::open(store.settings());
    let nothing = |()| String::new();
    Ok(match task {
        Task::Add(add) => {
            let mut launch = add.launch()?;
            // Signing in blocks, and has a runtime of its own.
            let secrets = tokio::task::block_in_place(|| add.setup.add_to(&mut launch))?;
            format!("{}\n", open().await?.add_with_secrets(&launch, add.category, &secrets).await?)
        }
        Task::Seed { file } => {
            let servers: Result<Vec<Starter>, _> = match file {
                Some(file) => read_json(file, MAX_FILE_BYTES),
                None => parse_json("the starter list", STARTER_LIST),
            };
            let mut servers = servers.map_err(Failure::input)?;
            let secrets = super::setup::complete(&mut servers, &file.clone().unwrap_or_default())?;
            open()
                .await?
                .add_new_with_secrets(&servers, &secrets)
                .await?
                .iter()
                .map(|id| format!("{id}\n"))
                .collect()
        }
        Task::List { format } => {
            let entries = existing(store).await?.list().await?;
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
        Task::RemoveReviewer { name } => {
            existing(store).await?.remove_reviewer(name).await.map(nothing)?
        }
        Task::Sync { source, evaluate_remote } => {
            let settings = Settings { evaluates_remote: *evaluate_remote, ..store.settings() };
            output::json(&Registry::open(settings).await?.sync(source).await?)?
        }
        Task::Keys(task) => task.perform(&existing(store).await?).await?,
        Task::Backup { file } => existing(store).await?.backup(file).await.map(nothing)?,
        Task::Fleet(task) if task.sets_up() && store.database.is_some() => {
            task.perform(&open().await?).await?
        }
        Task::Fleet(task) => task.perform(&existing(store).await?).await?,
        Task::Restore { file } if !file.is_file() => {
            return Err(Failure::input(format!("there is no file {}", file.display())));
        }
        Task::Restore { file } => open().await?.restore(file).await.map(nothing)?,
    })
}

async fn existing(store: &StoreArgs) -> Result<Registry, Failure> {
    Registry::open_existing(store.settings()).await?.ok_or_else(|| {
        let place = match store.database {
            Some(_) => "that database".to_owned(),
            None => store.data.display().to_string(),
        };
        Failure::input(format!("there is no registry in {place}"))
            .with_hint("name one with --data or --database; `serve` and `admin add` make a new one")
    })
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
