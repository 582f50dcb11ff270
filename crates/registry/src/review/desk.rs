//! What a reviewer reads, held results included.

use sqlx::AnyConnection;
use uuid::Uuid;
use verdict_report::Report;

use crate::disclosure::Disclosure;
use crate::docket::{Case, Docket};
use crate::mail::{self, Mail};
use crate::standing::Standing;
use crate::store::{decode, decode_id};
use crate::wire::{Act, Release, Statement};
use crate::{Category, Error, Launch, Registry, Result, Reviewer, limits};

/// What is waiting, oldest first, up to a page of each.
#[derive(Debug, Clone)]
pub struct Desk {
    /// Held or disputed, with those that need a reviewer now before those whose window is running.
    pub withheld: Vec<Docketed>,
    /// Not held, and without a verdict.
    pub unreviewed: Vec<Docketed>,
    pub unfinished: Vec<Pending>,
    pub given_up: Vec<Pending>,
}

#[derive(Debug, Clone)]
pub struct Docketed {
    pub entry_id: Uuid,
    pub name: String,
    pub version: String,
    pub disclosure: Disclosure,
}

/// An evaluation that was asked for.
#[derive(Debug, Clone)]
pub struct Pending {
    pub evaluation_id: Uuid,
    pub launch: Launch,
    /// `queued`, `running`, `done` or `given_up`.
    pub state: String,
    pub attempts: i64,
    /// Why the last attempt gave no result.
    pub trouble: Option<String>,
}

/// One version as it stands now, published or not. Its maintainer may read all of it.
#[derive(Debug, Clone)]
pub struct CaseFile {
    pub name: String,
    pub vendor: Option<String>,
    pub category: Category,
    /// What publishing it now would show.
    pub release: Release,
    /// The whole evidence, with the rulings applied.
    pub report: Report,
    pub disclosure: Disclosure,
    /// Why it is held: `a grade of F`, `a functional fail`, or the check of a high flag.
    pub findings: Vec<String>,
    /// The window that approving it now would give.
    pub window_days: u32,
    /// The reruns of a fix that were asked for, oldest first.
    pub reruns: Vec<Pending>,
    /// The maintainer's disputes and requests, oldest first.
    pub messages: Vec<Statement>,
    /// The acts on this version, oldest first.
    pub acts: Vec<Act>,
}

/// A case with what only reviewers may read.
#[derive(Debug, Clone)]
pub struct ReviewFile {
    pub case: CaseFile,
    /// A verdict that is not shown, because a finding that it rested on was withdrawn.
    pub verdict_set_aside: Option<Statement>,
    pub mail: Vec<Mail>,
    /// Every evaluated version of the entry, latest first.
    pub versions: Vec<String>,
}

type PendingRow = (String, String, String, i64, Option<String>);

impl Registry {
    pub async fn desk(&self, _: &Reviewer) -> Result<Desk> {
        let page = i64::from(limits::MOST_PAGE_ENTRIES);
        macro_rules! docketed {
            ($rest:literal) => {
                rows!(
                    (String, String, String, String),
                    concat!(
                        "SELECT e.id, e.name, v.version, v.docket FROM versions v
                         JOIN entries e ON e.id = v.entry_id WHERE ",
                        $rest,
                        " LIMIT $1"
                    ),
                    page
                )
                .fetch_all(self.db())
                .await?
                .into_iter()
                .map(docketed)
                .collect::<Result<_>>()?
            };
        }
        let in_state = async |state: &'static str| {
            let rows = rows!(
                PendingRow,
                "SELECT id, launch, state, attempts, trouble FROM evaluations
                 WHERE state = $1 ORDER BY seq LIMIT $2",
                state,
                page
            );
            rows.fetch_all(self.db()).await?.into_iter().map(pending).collect::<Result<Vec<_>>>()
        };
        Ok(Desk {
            withheld: docketed!("withheld = 1 ORDER BY COALESCE(due_at, 0), v.seq"),
            unreviewed: docketed!("withheld = 0 AND has_verdict = 0 ORDER BY v.seq"),
            unfinished: [in_state("running").await?, in_state("queued").await?].concat(),
            given_up: in_state("given_up").await?,
        })
    }

    /// One version of an entry: the one evaluated latest, unless another is named.
    pub async fn review_file(
        &self,
        _: &Reviewer,
        entry: Uuid,
        version: Option<&str>,
    ) -> Result<ReviewFile> {
        let mut db = self.store().snapshot().await?;
        let versions = column!(
            String,
            "SELECT version FROM versions WHERE entry_id = $1 ORDER BY seq DESC",
            entry.to_string()
        );
        let versions = versions.fetch_all(&mut *db).await?;
        let version = version.or(versions.first().map(String::as_str));
        let case =
            Case::load(&mut db, entry, version.ok_or(Error::no_such("evaluated entry"))?).await?;
        Ok(ReviewFile {
            verdict_set_aside: case
                .docket
                .verdict
                .clone()
                .filter(|_| case.docket.verdict_set_aside),
            mail: mail::about(&mut db, &case, self.settings()).await?,
            case: case_file(self, &mut db, &case).await?,
            versions,
        })
    }
}

pub(crate) async fn case_file(
    registry: &Registry,
    db: &mut AnyConnection,
    case: &Case,
) -> Result<CaseFile> {
    let entry = case.entry.to_string();
    let standing = Standing::load(db, case).await?;
    let listing = rows!(
        (String, Option<String>, String),
        "SELECT name, vendor, category FROM entries WHERE id = $1",
        &entry
    );
    let (name, vendor, category) = listing.fetch_one(&mut *db).await?;
    let reruns = rows!(
        PendingRow,
        "SELECT id, launch, state, attempts, trouble FROM evaluations
         WHERE entry_id = $1 AND fixes = $2 ORDER BY seq",
        &entry,
        &case.version
    );
    let reruns = reruns.fetch_all(&mut *db).await?;
    let logged = rows!(
        (String, Option<String>),
        "SELECT document, confidential FROM acts WHERE entry_id = $1 AND version = $2 ORDER BY seq",
        &entry,
        &case.version
    );
    let (mut acts, mut messages) = (Vec::new(), Vec::new());
    for (act, confidential) in logged.fetch_all(&mut *db).await? {
        let act: Act = decode(act)?;
        let text = confidential.filter(|_| act.by == crate::log::MAINTAINER);
        messages.extend(text.map(|text| Statement { text, by: act.by.clone(), at: act.at }));
        acts.push(act);
    }
    Ok(CaseFile {
        name,
        vendor,
        category: category.parse()?,
        release: standing.release(case, registry.now()),
        report: standing.whole_report(db).await?,
        disclosure: case.docket.disclosure,
        findings: standing.findings().difference(&case.docket.disclosed).cloned().collect(),
        window_days: standing.window_days(),
        reruns: reruns.into_iter().map(pending).collect::<Result<_>>()?,
        messages,
        acts,
    })
}

fn docketed((id, name, version, docket): (String, String, String, String)) -> Result<Docketed> {
    Ok(Docketed {
        entry_id: decode_id(&id)?,
        name,
        version,
        disclosure: decode::<Docket>(docket)?.disclosure,
    })
}

fn pending((id, launch, state, attempts, trouble): PendingRow) -> Result<Pending> {
    Ok(Pending {
        evaluation_id: decode_id(&id)?,
        launch: decode(launch)?,
        state,
        attempts,
        trouble,
    })
}
