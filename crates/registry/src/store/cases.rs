//! Each version's case. The column `docket` holds its `CaseState`, and the others are derived from it.

use jiff::Timestamp;
use sqlx::{AnyExecutor, AssertSqlSafe};
use uuid::Uuid;

use super::Tx;
use crate::model::case::{Case, CaseState, CaseSummary};
use crate::model::json::{decode, decode_id, encode};
use crate::model::token;
use crate::{Error, Result};

pub async fn load(db: impl AnyExecutor<'_>, entry: Uuid, version: &str) -> Result<Case> {
    let row = rows!(
        (String, String),
        "SELECT e.locator, v.docket FROM versions v JOIN entries e ON e.id = v.entry_id
         WHERE v.entry_id = $1 AND v.version = $2",
        entry.to_string(),
        version
    );
    let (locator, state) = row.fetch_optional(db).await?.ok_or(Error::no_such("version"))?;
    let mut state: CaseState = decode(state)?;
    // 0.1.0 kept no copy of the verdict that it sent.
    if state.notice.is_some() && state.noticed_verdict.is_none() {
        state.noticed_verdict = state.verdict.as_ref().map(|verdict| verdict.text.clone());
    }
    Ok(Case { entry, target: locator.parse()?, version: version.to_owned(), state })
}

pub async fn load_or_create(tx: &mut Tx, entry: Uuid, version: &str) -> Result<Case> {
    let create = sql!(
        "INSERT INTO versions (entry_id, version, seq, docket, withheld, has_verdict)
         VALUES ($1, $2, $3, '{}', 0, 0) ON CONFLICT (entry_id, version) DO NOTHING",
        entry.to_string(),
        version,
        tx.next("versions", "seq").await?
    );
    create.execute(tx.db()).await?;
    load(tx.db(), entry, version).await
}

pub async fn save(tx: &mut Tx, case: &Case) -> Result<()> {
    let disclosure = case.state.disclosure;
    let update = sql!(
        "UPDATE versions SET docket = $3, withheld = $4, has_verdict = $5, due_at = $6
         WHERE entry_id = $1 AND version = $2",
        case.entry.to_string(),
        &case.version,
        encode(&case.state)?,
        i64::from(!disclosure.may_publish()),
        i64::from(case.state.current_verdict().is_some()),
        disclosure.due_at().map(Timestamp::as_millisecond)
    );
    update.execute(tx.db()).await?;
    match disclosure.promised() {
        Some(not_before) => super::promises::add(tx, case, not_before).await,
        None => Ok(()),
    }
}

/// It changes with every act on the version, every result, and the entry's listing.
pub async fn revision(db: impl AnyExecutor<'_>, case: &Case) -> Result<String> {
    let row = rows!(
        (String, Option<String>, String, i64, i64),
        "SELECT name, vendor, category,
             (SELECT COUNT(*) FROM acts WHERE entry_id = $1 AND version = $2),
             (SELECT COUNT(*) FROM evaluations WHERE entry_id = $1 AND version = $2)
         FROM entries WHERE id = $1",
        case.entry.to_string(),
        &case.version
    );
    Ok(format!("{:.16}", token::hash(encode(&(row.fetch_one(db).await?, &case.state))?)))
}

/// Every evaluated version of an entry, latest first.
pub async fn versions(db: impl AnyExecutor<'_>, entry: Uuid) -> Result<Vec<String>> {
    let versions = column!(
        String,
        "SELECT version FROM versions WHERE entry_id = $1 ORDER BY seq DESC",
        entry.to_string()
    );
    Ok(versions.fetch_all(db).await?)
}

/// The versions whose window has ended, unless a rerun of their fix is under way.
pub async fn due(db: impl AnyExecutor<'_>, now: Timestamp) -> Result<Vec<(Uuid, String)>> {
    let due = rows!(
        (String, String),
        "SELECT entry_id, version FROM versions v WHERE due_at <= $1 AND NOT EXISTS (
             SELECT 1 FROM evaluations e
             WHERE e.entry_id = v.entry_id AND e.fixes = v.version AND e.available_at IS NOT NULL)",
        now.as_millisecond()
    );
    let due = due.fetch_all(db).await?.into_iter();
    due.map(|(entry, version)| Ok((decode_id(&entry)?, version))).collect()
}

/// Those that need a reviewer now come before those whose window is running.
pub async fn withheld(db: impl AnyExecutor<'_>, most: u32) -> Result<Vec<CaseSummary>> {
    summaries(db, "withheld = 1 ORDER BY COALESCE(due_at, 0), v.seq", most).await
}

/// Not held, and without a verdict.
pub async fn unreviewed(db: impl AnyExecutor<'_>, most: u32) -> Result<Vec<CaseSummary>> {
    summaries(db, "withheld = 0 AND has_verdict = 0 ORDER BY v.seq", most).await
}

async fn summaries(
    db: impl AnyExecutor<'_>,
    which: &'static str,
    most: u32,
) -> Result<Vec<CaseSummary>> {
    let select = format!(
        "SELECT e.id, e.name, v.version, v.docket FROM versions v
         JOIN entries e ON e.id = v.entry_id WHERE {which} LIMIT $1"
    );
    let rows = rows!((String, String, String, String), AssertSqlSafe(select), i64::from(most));
    let read = |(id, name, version, state): (String, _, _, String)| {
        let disclosure = decode::<CaseState>(state)?.disclosure;
        Ok(CaseSummary { entry_id: decode_id(&id)?, name, version, disclosure })
    };
    rows.fetch_all(db).await?.into_iter().map(read).collect()
}
