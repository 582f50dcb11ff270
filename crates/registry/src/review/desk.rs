//! What a reviewer reads, held results included.

use sqlx::AnyConnection;
use uuid::Uuid;
use verdict_report::Report;

use super::delivery;
use crate::context::Context;
use crate::model::actors::MAINTAINER;
use crate::model::case::{Case, CaseSummary};
use crate::model::disclosure::Disclosure;
use crate::model::limits;
use crate::model::listing::Listing;
use crate::model::mail::Mail;
use crate::model::queue::Pending;
use crate::model::wire::{Act, Release, Statement};
use crate::{Category, Error, Result, Reviewer, store};

/// What is waiting, oldest first, up to a page of each.
#[derive(Debug, Clone)]
pub struct Desk {
    /// Held or disputed, with those that need a reviewer now before those whose window is running.
    pub withheld: Vec<CaseSummary>,
    /// Not held, and without a verdict.
    pub unreviewed: Vec<CaseSummary>,
    pub unfinished: Vec<Pending>,
    pub given_up: Vec<Pending>,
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

pub async fn desk(cx: &Context, _: &Reviewer) -> Result<Desk> {
    let (db, page) = (cx.db(), limits::MOST_PAGE_ENTRIES);
    let in_state = |state| store::queue::in_state(db, state, page);
    Ok(Desk {
        withheld: store::cases::withheld(db, page).await?,
        unreviewed: store::cases::unreviewed(db, page).await?,
        unfinished: [in_state("running").await?, in_state("queued").await?].concat(),
        given_up: in_state("given_up").await?,
    })
}

/// One version of an entry: the one evaluated latest, unless another is named.
pub async fn review_file(
    cx: &Context,
    _: &Reviewer,
    entry: Uuid,
    version: Option<&str>,
) -> Result<ReviewFile> {
    let mut db = cx.store().snapshot().await?;
    let versions = store::cases::versions(&mut *db, entry).await?;
    let version = version.or(versions.first().map(String::as_str));
    let case =
        store::cases::load(&mut *db, entry, version.ok_or(Error::no_such("evaluated entry"))?)
            .await?;
    Ok(ReviewFile {
        verdict_set_aside: case.state.verdict.clone().filter(|_| case.state.verdict_set_aside),
        mail: delivery::about(&mut db, &case, cx.settings()).await?,
        case: describe_case(cx, &mut db, &case).await?,
        versions,
    })
}

pub(crate) async fn describe_case(
    cx: &Context,
    db: &mut AnyConnection,
    case: &Case,
) -> Result<CaseFile> {
    let assessment = store::evaluations::assess(&mut *db, case).await?;
    let Listing { name, vendor, category, .. } =
        store::entries::listing(&mut *db, case.entry).await?;
    let (mut acts, mut messages) = (Vec::new(), Vec::new());
    for (act, confidential) in store::log::of_case(&mut *db, case).await? {
        let text = confidential.filter(|_| act.by == MAINTAINER);
        messages.extend(text.map(|text| Statement { text, by: act.by.clone(), at: act.at }));
        acts.push(act);
    }
    Ok(CaseFile {
        name,
        vendor,
        category,
        release: assessment.release(case, cx.now()),
        report: store::evaluations::whole_report(db, &assessment).await?,
        disclosure: case.state.disclosure,
        findings: assessment.findings().difference(&case.state.disclosed).cloned().collect(),
        window_days: assessment.window_days(),
        reruns: store::queue::reruns_of_a_fix(db, case).await?,
        messages,
        acts,
    })
}
