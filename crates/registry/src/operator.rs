//! What the operator does from the command line. Accounts and backups have their own modules.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::log::{Deed, OPERATOR};
use crate::store::{decode, decode_id};
use crate::{Category, Launch, Registry, Result, queue, wire};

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
pub struct Starter {
    #[serde(flatten)]
    pub launch: Launch,
    pub category: Option<Category>,
}

/// The starter list that comes with the program.
pub const STARTER_LIST: &str = include_str!("../starter.json");

impl Registry {
    /// Queues an evaluation, unless the same one is waiting or running. Gives the entry's id.
    pub async fn add(&self, launch: &Launch, category: Option<Category>) -> Result<Uuid> {
        let mut tx = self.begin().await?;
        let deed = Deed::new(OPERATOR, "queued an evaluation");
        let entry = queue::request(&mut tx, launch, category, deed).await?;
        self.commit(tx).await.map(|()| entry)
    }

    /// Adds the servers that have no entry yet, and gives their ids.
    pub async fn add_new(&self, servers: &[Starter]) -> Result<Vec<Uuid>> {
        let mut added = Vec::new();
        for Starter { launch, category } in servers {
            let known =
                sql!("SELECT 1 FROM entries WHERE id = $1", launch.target.entry_id().to_string());
            if known.fetch_optional(self.db()).await?.is_none() {
                added.push(self.add(launch, *category).await?);
            }
        }
        Ok(added)
    }

    /// Every entry, oldest first.
    pub async fn list(&self) -> Result<Vec<Listed>> {
        // `+ 0` keeps the planner to the entry's index, and off the one that begins with `withheld`.
        let rows = rows!(
            (String, String, i64, i64, i64, Option<String>, Option<String>),
            "SELECT e.id, e.locator,
                 (SELECT COUNT(*) FROM evaluations
                  WHERE entry_id = e.id AND lease IS NOT NULL AND available_at > $1),
                 (SELECT COUNT(available_at) FROM evaluations WHERE entry_id = e.id),
                 (SELECT COUNT(*) FROM versions WHERE entry_id = e.id AND withheld + 0 = 1),
                 (SELECT trouble FROM evaluations WHERE entry_id = e.id ORDER BY seq DESC LIMIT 1),
                 p.document
             FROM entries e LEFT JOIN published_entries p ON p.entry_id = e.id ORDER BY e.seq",
            self.now().as_millisecond()
        );
        let mut entries = Vec::new();
        for (id, locator, running, unfinished, held, trouble, published) in
            rows.fetch_all(self.db()).await?
        {
            let published: Option<wire::Entry> = published.map(decode).transpose()?;
            let (state, reason) = match published {
                _ if running > 0 => (State::Running, None),
                _ if unfinished > 0 => (State::Queued, None),
                _ if held > 0 => (State::Held, None),
                Some(entry) if entry.score.is_some() => (State::Published, None),
                entry => (State::Ungraded, entry.map(|entry| entry.reason)),
            };
            entries.push(Listed {
                entry_id: decode_id(&id)?,
                state,
                locator,
                reason: trouble.or(reason),
            });
        }
        Ok(entries)
    }
}
