//! What the operator does from the command line. Accounts and backups have their own modules.

use crate::model::setup::{Secrets, TestSetup};
use crate::review::setups;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::context::Context;
use crate::model::actors::OPERATOR;
use crate::review::requests::request;
use crate::store::LogEntry;
use crate::{Category, Error, Launch, Result, Target, store};

/// Where an entry stands. Where several are true, the first is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    Queued,
    Held,
    Published,
    /// It was evaluated and got no grade, or its evaluation was given up.
    Ungraded,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Listed {
    pub entry_id: Uuid,
    pub state: State,
    pub locator: String,
    /// Why it has no grade, or why its latest evaluation gave no result.
    pub reason: Option<String>,
}

/// A server to evaluate, as a starter list gives it.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct Starter {
    pub launch: Launch,
    pub category: Option<Category>,
}

/// A misspelt key is refused, since the server would be graded without that setting.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a server, with its `target`")]
struct Written {
    target: Target,
    category: Option<Category>,
    bin: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    args: Vec<String>,
    /// The name of a file, which whoever reads the list replaces by its text.
    profile: Option<String>,
    #[serde(default)]
    allow_hosts: BTreeSet<String>,
    #[serde(default)]
    allow_writes: bool,
    #[serde(default)]
    allow_write: BTreeSet<String>,
    /// The names of the variables that hold them.
    #[serde(default)]
    secrets: BTreeSet<String>,
}

impl TryFrom<Written> for Starter {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        let Written { target, category, bin, env, args, profile, secrets, .. } = written;
        let (hosts, allows_writes, writers) =
            (written.allow_hosts, written.allow_writes, written.allow_write);
        let setup = TestSetup { profile, hosts, allows_writes, writers, secrets };
        let setup = (setup != TestSetup::default()).then(|| setup.into());
        let launch = Launch { bin, env, args, setup, ..target.into() };
        launch.check_publishable().map(|()| Self { launch, category })
    }
}

/// The starter list that comes with the program.
pub const STARTER_LIST: &str = include_str!("../../starter.json");

/// Queues an evaluation, unless the same one is waiting or running. Gives the entry's id.
pub async fn add(cx: &Context, launch: &Launch, category: Option<Category>) -> Result<Uuid> {
    add_with_secrets(cx, launch, category, &Secrets::new()).await
}

/// The launch's set-up, if it has one, becomes the entry's. `secrets` holds the values that it names.
pub async fn add_with_secrets(
    cx: &Context,
    launch: &Launch,
    category: Option<Category>,
    secrets: &Secrets,
) -> Result<Uuid> {
    let mut tx = cx.begin().await?;
    let act = LogEntry::new(OPERATOR, "queued an evaluation");
    let entry = request(&mut tx, launch, category, act).await?;
    if let Some(setup) = &launch.setup {
        let mut own = secrets.clone();
        own.retain(|name, _| setup.secrets.contains(name));
        setups::replace(cx, &mut tx, OPERATOR, &launch.target, setup, &own).await?;
    }
    cx.commit(tx).await.map(|()| entry)
}

/// Adds the servers that have no entry yet, and gives their ids.
pub async fn add_new(cx: &Context, servers: &[Starter]) -> Result<Vec<Uuid>> {
    add_new_with_secrets(cx, servers, &Secrets::new()).await
}

pub async fn add_new_with_secrets(
    cx: &Context,
    servers: &[Starter],
    secrets: &Secrets,
) -> Result<Vec<Uuid>> {
    let mut added = Vec::new();
    for Starter { launch, category } in servers {
        if !store::entries::exists(cx.db(), launch.target.entry_id()).await? {
            added.push(add_with_secrets(cx, launch, *category, secrets).await?);
        }
    }
    Ok(added)
}

/// Every entry, oldest first.
pub async fn list(cx: &Context) -> Result<Vec<Listed>> {
    let entries = store::entries::overview(cx.db(), cx.now()).await?.into_iter().map(|entry| {
        let (state, reason) = match entry.published {
            _ if entry.is_running => (State::Running, None),
            _ if entry.is_unfinished => (State::Queued, None),
            _ if entry.is_held => (State::Held, None),
            Some(published) if published.score.is_some() => (State::Published, None),
            published => (State::Ungraded, published.map(|published| published.reason)),
        };
        Listed {
            entry_id: entry.id,
            state,
            locator: entry.locator,
            reason: entry.trouble.or(reason),
        }
    });
    Ok(entries.collect())
}
