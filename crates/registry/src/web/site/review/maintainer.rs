//! The maintainer's private page. The link is the only credential.

use askama::Template;
use axum::extract::{Query, State};
use axum::response::Response;
use axum::{Form, Json};
use verdict_report::Report;

use crate::model::address::address;
use crate::model::limits;
use crate::model::wire::{Act, Release};
use crate::review::case_file::{CaseFile, CaseView, for_maintainer};
use crate::web::site::evidence::Evidence;
use crate::web::site::form::{Done, Posted};
use crate::web::site::frame::Frame;
use crate::web::site::show::{Show, When};
use crate::{Link, Registry, Result};

const DONE: [(&str, &str); 6] = [
    ("profile", "Your profile is with the reviewers."),
    ("reply", "Your reply is saved. It is published beside the verdict."),
    (
        "dispute",
        "Your dispute is with the reviewers. Their ruling will be mailed to you, and shown here.",
    ),
    (
        "time",
        "Your request is with the reviewers. Their answer will be mailed to you, and shown here.",
    ),
    ("withdraw", "Your reply is withdrawn."),
    ("rerun", "The rerun is queued. Load this page again in a few minutes."),
];

#[derive(Template)]
#[template(path = "maintainer.html")]
struct PrivatePage<'a> {
    link: &'a Link,
    view: &'a CaseView,
    case: &'a CaseFile,
    release: &'a Release,
    acts: &'a [Act],
    evidence: Evidence,

    posted: &'a Posted,
}

pub async fn page(
    State(registry): State<Registry>,
    link: Link,
    Query(done): Query<Done>,
) -> Result<Frame> {
    let view = for_maintainer(registry.context(), &link).await?;
    Ok(render(&view, &link, &Posted::default()).done(view.done(&done, &DONE)))
}

pub async fn report(State(registry): State<Registry>, link: Link) -> Result<Json<Report>> {
    Ok(Json(registry.case_file(&link).await?.report))
}

pub async fn post(
    State(registry): State<Registry>,
    link: Link,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let (link, text) = (link.having_seen(posted.filled("seen")), posted.get("text"));
    let outcome = match posted.get("act") {
        "reply" => registry.reply(&link, text).await,
        "profile" => registry.propose_profile(&link, text).await,
        "withdraw" => registry.withdraw_reply(&link).await,
        "dispute" => registry.dispute(&link, text).await,
        "time" => registry.ask_for_time(&link, text).await,
        "rerun" => registry.ask_for_rerun(&link, posted.get("fixed")).await,
        _ => Err(Posted::unknown_act()),
    };

    let outcome = outcome.map(|()| address(link.path(), [("done", posted.get("act"))]));
    let page = async |posted| {
        Ok(render(&for_maintainer(registry.context(), &link).await?, &link, &posted))
    };
    posted.answer(outcome, page).await
}

fn render(view: &CaseView, link: &Link, posted: &Posted) -> Frame {
    let (case, release) = (&view.file, &view.release);
    let evidence = Evidence::draw(release, &case.report);
    let page = PrivatePage { link, view, case, release, acts: &case.acts, evidence, posted };
    // A title lands in the browser's history, so it leaves out the grade.
    Frame::new(&format!("Our evaluation of {}", case.name), &page).after(posted)
}

impl PrivatePage<'_> {
    fn draft(&self) -> &str {
        self.release.reply.as_ref().map_or("", |reply| &reply.text)
    }
}
