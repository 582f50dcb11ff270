//! One version as its reviewers and its maintainer read it, held results included.

use crate::store::setups::Stored;
use sqlx::AnyConnection;
use uuid::Uuid;
use verdict_report::Report;

use crate::context::Context;
use crate::model::actors::MAINTAINER;
use crate::model::case::Case;
use crate::model::disclosure::Disclosure;
use crate::model::listing::Listing;
use crate::model::mail::{Mail, Message};
use crate::model::queue::Pending;
use crate::model::released;
use crate::model::wire::{Act, Release, Statement};
use crate::{Category, Error, Link, Result, Reviewer, store};

/// One version as it stands now, published or not. Its maintainer may read all of it.
#[derive(Debug, Clone)]
pub struct CaseFile {
    pub name: String,
    pub vendor: Option<String>,
    pub category: Category,
    /// What publishing it now would show.
    pub release: released::Release,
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

/// A case with what its page needs besides.
pub struct CaseView {
    pub file: CaseFile,
    /// The file's release, with every field that is served.
    pub release: Release,
    /// What a form sends back, to show that the case has not changed since.
    pub revision: String,
    /// Whether anything of this version is published.
    pub is_public: bool,
    /// Whether an evaluation of the entry is waiting or running.
    pub is_evaluating: bool,
    /// What the maintainer did with each of the file's `messages`, such as `disputed the result`.
    pub message_kinds: Vec<String>,
    pub fixes: Vec<FixAttempt>,
}

/// The rerun of a later version that claims a fix.
pub struct FixAttempt {
    pub pending: Pending,
    /// `None` until it is done, and while that version is held itself.
    pub result: Option<Release>,
}

pub struct ReviewView {
    pub case: CaseView,
    pub verdict_set_aside: Option<Statement>,
    pub messages: Vec<Message>,
    pub versions: Vec<String>,
    pub setup: Stored,
}

pub async fn case_file(cx: &Context, link: &Link) -> Result<CaseFile> {
    Ok(for_maintainer(cx, link).await?.file)
}

/// One version of an entry: the one evaluated latest, unless another is named.
pub async fn review_file(
    cx: &Context,
    by: &Reviewer,
    entry: Uuid,
    version: Option<&str>,
) -> Result<ReviewFile> {
    let ReviewView { case, verdict_set_aside, messages, versions, .. } =
        for_reviewer(cx, by, entry, version).await?;
    let mail = messages.into_iter().map(|message| message.mail).collect();
    Ok(ReviewFile { case: case.file, verdict_set_aside, mail, versions })
}

pub async fn for_maintainer(cx: &Context, link: &Link) -> Result<CaseView> {
    let mut db = cx.store().snapshot().await?;
    let case = store::cases::load(&mut *db, link.entry, &link.version).await?;
    view(cx, &mut db, &case).await
}

pub async fn for_reviewer(
    cx: &Context,
    _: &Reviewer,
    entry: Uuid,
    version: Option<&str>,
) -> Result<ReviewView> {
    let mut db = cx.store().snapshot().await?;
    let versions = store::cases::versions(&mut *db, entry).await?;
    let version = version.or(versions.first().map(String::as_str));
    let case =
        store::cases::load(&mut *db, entry, version.ok_or(Error::no_such("evaluated entry"))?)
            .await?;
    Ok(ReviewView {
        verdict_set_aside: case.state.verdict.clone().filter(|_| case.state.verdict_set_aside),
        messages: store::mail::about(&mut *db, &case, cx.settings()).await?,
        case: view(cx, &mut db, &case).await?,
        setup: store::setups::load(&mut *db, entry).await?,
        versions,
    })
}

async fn view(cx: &Context, db: &mut AnyConnection, case: &Case) -> Result<CaseView> {
    let assessment = store::evaluations::assess(&mut *db, case).await?;
    let Listing { name, vendor, category, .. } =
        store::entries::listing(&mut *db, case.entry).await?;
    let (mut acts, mut messages, mut message_kinds) = (Vec::new(), Vec::new(), Vec::new());
    for (act, confidential) in store::log::of_case(&mut *db, case).await? {
        if let Some(text) = confidential.filter(|_| act.by == MAINTAINER) {
            messages.push(Statement { text, by: act.by.clone(), at: act.at });
            message_kinds.push(act.did.clone());
        }
        acts.push(act);
    }
    let (findings, fixes) = (assessment.findings(), fixes(db, case).await?);
    let release = assessment.release(case, cx.now());
    let file = CaseFile {
        name,
        vendor,
        category,
        release: released::convert(&release)?,
        report: store::evaluations::whole_report(db, &assessment).await?,
        disclosure: case.state.disclosure,
        findings: findings.beyond(&case.state.disclosed).names().into_iter().collect(),
        window_days: findings.window_days(),
        reruns: fixes.iter().map(|fix| fix.pending.clone()).collect(),
        messages,
        acts,
    };
    let is_public = store::published::release(&mut *db, case.entry, &case.version).await?.is_some();
    let is_evaluating = store::queue::any_unfinished(&mut *db, case.entry).await?;
    Ok(CaseView {
        is_evaluating,
        file,
        release,
        revision: store::cases::revision(db, case).await?,
        is_public,
        message_kinds,
        fixes,
    })
}

async fn fixes(db: &mut AnyConnection, case: &Case) -> Result<Vec<FixAttempt>> {
    let mut fixes = Vec::new();
    for (pending, version) in store::queue::reruns_of_a_fix(&mut *db, case).await? {
        let release = match version {
            Some(version) => store::published::release(&mut *db, case.entry, &version).await?,
            None => None,
        };
        let has_it = |release: &Release| {
            release.evaluations.iter().any(|run| run.evaluation_id == pending.evaluation_id)
        };
        fixes.push(FixAttempt { result: release.filter(has_it), pending });
    }
    Ok(fixes)
}
