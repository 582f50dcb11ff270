//! What people have said and decided about one version. None of it is public until it is settled.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use uuid::Uuid;

use crate::disclosure::{Disclosure, Event};
use crate::log::Deed;
use crate::store::{Tx, decode, encode};
use crate::wire::{Ruling, Statement};
use crate::{Error, Registry, Result, Target, publish};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Docket {
    pub disclosure: Disclosure,
    /// The findings in the latest notice, and the mail that carries it.
    pub noticed: BTreeSet<String>,
    pub notice: Option<Uuid>,
    /// The findings that have been through a whole window.
    pub disclosed: BTreeSet<String>,
    pub rulings: Vec<Ruling>,
    pub verdict: Option<Statement>,
    /// The findings that stood when the verdict was written.
    pub verdict_rests_on: BTreeSet<String>,
    /// True when one of those was withdrawn, so that the verdict may accuse wrongly.
    pub verdict_set_aside: bool,
    pub reply: Option<Statement>,
}

impl Docket {
    pub fn current_verdict(&self) -> Option<&Statement> {
        self.verdict.as_ref().filter(|_| !self.verdict_set_aside)
    }

    pub fn rule(&mut self, ruling: Ruling) {
        self.rulings.retain(|earlier| earlier.check != ruling.check);
        self.rulings.push(ruling);
    }
}

/// A version of an entry, with its docket.
pub struct Case {
    pub entry: Uuid,
    /// Without a version.
    pub target: Target,
    pub version: String,
    pub docket: Docket,
}

impl Case {
    pub async fn load(db: &mut AnyConnection, entry: Uuid, version: &str) -> Result<Self> {
        let row = rows!(
            (String, String),
            "SELECT e.locator, v.docket FROM versions v JOIN entries e ON e.id = v.entry_id
             WHERE v.entry_id = $1 AND v.version = $2",
            entry.to_string(),
            version
        );
        let (locator, docket) = row.fetch_optional(db).await?.ok_or(Error::no_such("version"))?;
        Ok(Self {
            entry,
            target: locator.parse()?,
            version: version.to_owned(),
            docket: decode(docket)?,
        })
    }

    pub async fn load_or_create(tx: &mut Tx, entry: Uuid, version: &str) -> Result<Self> {
        let create = sql!(
            "INSERT INTO versions (entry_id, version, seq, docket, withheld, has_verdict)
             VALUES ($1, $2, $3, '{}', 0, 0) ON CONFLICT (entry_id, version) DO NOTHING",
            entry.to_string(),
            version,
            tx.next("versions", "seq").await?
        );
        create.execute(tx.db()).await?;
        Self::load(tx.db(), entry, version).await
    }

    pub async fn save(&self, tx: &mut Tx) -> Result<()> {
        let disclosure = self.docket.disclosure;
        let update = sql!(
            "UPDATE versions SET docket = $3, withheld = $4, has_verdict = $5, due_at = $6
             WHERE entry_id = $1 AND version = $2",
            self.entry.to_string(),
            &self.version,
            encode(&self.docket)?,
            i64::from(!disclosure.may_publish()),
            i64::from(self.docket.current_verdict().is_some()),
            disclosure.due_at().map(Timestamp::as_millisecond)
        );
        update.execute(tx.db()).await?;
        Ok(())
    }

    pub fn apply(&mut self, event: Event, now: Timestamp) -> Result<()> {
        self.docket.disclosure =
            self.docket.disclosure.after(event, now).map_err(Error::conflict)?;
        Ok(())
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.target.name(), self.version)
    }
}

impl Registry {
    /// Every act on a version opens its case, changes it, and concludes.
    pub(crate) async fn open_case(&self, entry: Uuid, version: &str) -> Result<(Tx, Case)> {
        let mut tx = self.begin().await?;
        let case = Case::load(tx.db(), entry, version).await?;
        Ok((tx, case))
    }

    /// Logs the act, holds or publishes what follows from it, and commits all of that together.
    pub(crate) async fn conclude(&self, mut tx: Tx, mut case: Case, deed: Deed) -> Result<()> {
        deed.record_on(&mut tx, &case).await?;
        publish::settle(&mut tx, &mut case).await?;
        self.commit(tx).await
    }
}
