//! The maintainer's private page. The link is the only credential.

use askama::Template;
use axum::extract::{Query, State};
use axum::response::Response;
use axum::{Form, Json};
use verdict_report::Report;

use crate::model::address::address;
use crate::model::limits;
use crate::model::wire::{Act, Release};
use crate::review::CaseFile;
use crate::web::site::evidence::Evidence;
use crate::web::site::form::{Done, Posted};
use crate::web::site::frame::Frame;
use crate::web::site::show::{Show, When};
use crate::{Link, Registry, Result};

const DONE: [(&str, &str); 4] = [
    ("reply", "Your reply is saved. It is published beside the verdict."),
    ("dispute", "Your dispute is with the reviewers. You will get their ruling by mail."),
    ("time", "Your request is with the reviewers. You will get their answer by mail."),
    ("rerun", "The rerun is queued. Load this page again in a few minutes."),
];

#[derive(Template)]
#[template(path = "maintainer.html")]
struct PrivatePage<'a> {
    link: &'a Link,
    case: &'a CaseFile,
    release: &'a Release,
    acts: &'a [Act],
    evidence: Evidence,
    is_public: bool,
    posted: &'a Posted,
}

pub async fn page(
    State(registry): State<Registry>,
    link: Link,
    Query(done): Query<Done>,
) -> Result<Frame> {
    Ok(render(&registry, &link, Posted::default()).await?.done(done.among(&DONE)))
}

pub async fn report(State(registry): State<Registry>, link: Link) -> Result<Json<Report>> {
    Ok(Json(registry.case_file(&link).await?.report))
}

pub async fn post(
    State(registry): State<Registry>,
    link: Link,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let text = posted.get("text");
    let outcome = match posted.get("act") {
        "reply" => registry.reply(&link, text).await,
        "dispute" => registry.dispute(&link, text).await,
        "time" => registry.ask_for_time(&link, text).await,
        "rerun" => registry.ask_for_rerun(&link, posted.get("fixed")).await,
        _ => Err(Posted::unknown_act()),
    };
    let outcome = outcome.map(|()| address(link.path(), [("done", posted.get("act"))]));
    posted.answer(outcome, |posted| render(&registry, &link, posted)).await
}

async fn render(registry: &Registry, link: &Link, posted: Posted) -> Result<Frame> {
    let case = registry.case_file(link).await?;
    let release = &case.release;
    let is_public = registry.details(release.entry_id, Some(&release.version)).await.is_ok();
    let page = PrivatePage {
        link,
        case: &case,
        release,
        acts: &case.acts,
        evidence: Evidence::draw(release, &case.report),
        is_public,
        posted: &posted,
    };
    // A title lands in the browser's history, so it leaves out the grade.
    Ok(Frame::new(&format!("Our evaluation of {}", case.name), &page).after(&posted))
}

impl PrivatePage<'_> {
    fn draft(&self) -> &str {
        self.release.reply.as_ref().map_or("", |reply| &reply.text)
    }
}
