//! One version as a reviewer sees it, with every act that is open to them. None takes a score.

use super::setup::{self, SetupForm};
use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::{Form, Json};
use uuid::Uuid;
use verdict_report::html::severity_class;
use verdict_report::words::wire_name;
use verdict_report::{Report, Severity};

use crate::model::address::address;
use crate::model::case::Seen;
use crate::model::disclosure::LONGEST_EXTENSION_DAYS;
use crate::model::limits;
use crate::model::mail::{MailState, Message};
use crate::model::wire::{Act, Decision, Flag, Release};
use crate::review::case_file::{CaseFile, CaseView, ReviewView, for_reviewer};
use crate::review::delivery::file_at_once;
use crate::review::rulings::objection;
use crate::web::site::evidence::Evidence;
use crate::web::site::form::{At, Done, Posted};
use crate::web::site::frame::Frame;
use crate::web::site::show::{Show, When};
use crate::{Category, Error, Registry, Result, Reviewer};

const DONE: [(&str, &str); 14] = [
    ("setup", "The set-up is saved. A plain run is queued, and any live one will follow it."),
    ("verdict", "The verdict is saved."),
    ("flag", "The ruling is recorded, and the score is computed again."),
    ("void", "The evaluation is void."),
    ("rerun", "The rerun is queued."),
    ("approve", "It is approved, and the notice is written. Disclosure shows whether it has left."),
    ("delivered", "The delivery is recorded, and the window has begun."),
    ("sent", "The message is marked as sent."),
    ("extend", "The window is extended. Disclosure shows whether the maintainer has been told."),
    ("rule", "The ruling is recorded. Disclosure shows whether the maintainer has been told."),
    ("refuse", "The request is refused. Disclosure shows whether the maintainer has been told."),
    ("link", "The private link is written. Disclosure shows whether it has left."),
    ("remove-reply", "The reply is removed."),
    ("relabel", "The listing is changed."),
];

#[derive(Template)]
#[template(path = "case.html")]
struct CasePage<'a> {
    file: &'a ReviewView,
    view: &'a CaseView,
    case: &'a CaseFile,
    release: &'a Release,
    acts: &'a [Act],
    evidence: Evidence,
    setup: SetupForm,

    csrf: String,
    posted: &'a Posted,
}

pub async fn page(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Path(id): Path<Uuid>,
    Query(at): Query<At>,
    Query(done): Query<Done>,
) -> Result<Frame> {
    let file = for_reviewer(registry.context(), &reviewer, id, at.version.as_deref()).await?;
    Ok(render(&file, &reviewer, &Posted::default()).done(file.case.done(&done, &DONE)))
}

pub async fn report(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Path(id): Path<Uuid>,
    Query(at): Query<At>,
) -> Result<Json<Report>> {
    Ok(Json(registry.review_file(&reviewer, id, at.version.as_deref()).await?.case.report))
}

/// The form names its version and the revision that it showed, so that it lands on no other.
pub async fn post(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Path(id): Path<Uuid>,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let version =
        posted.filled("version").ok_or(Error::invalid("`version` is missing"))?.to_owned();
    let seen = posted
        .filled("seen")
        .map(|revision| Seen { version: version.clone(), revision: revision.to_owned() });
    let outcome = act(&registry, &reviewer.having_seen(seen), id, &version, &posted).await;
    let outcome = outcome.map(|()| {
        let query = [("version", version.as_str()), ("done", posted.get("act"))];
        address(&format!("/review/entries/{id}"), query)
    });
    file_at_once(registry.context()).await;
    let page = async |posted| {
        let file = for_reviewer(registry.context(), &reviewer, id, Some(&version)).await?;
        Ok(render(&file, &reviewer, &posted))
    };
    posted.answer(outcome, page).await
}

async fn act(registry: &Registry, by: &Reviewer, id: Uuid, at: &str, form: &Posted) -> Result<()> {
    let (reason, email) = (form.get("reason"), form.get("email"));
    let undecided = || Error::invalid("choose a decision");
    match form.get("act") {
        "verdict" => registry.write_verdict(by, id, at, form.get("text")).await,
        "flag" => {
            let decision = serde_json::from_value(form.get("decision").into());
            let decision = decision.map_err(|_| undecided())?;
            registry.rule_on_flag(by, id, at, form.get("about"), decision, reason).await
        }
        "void" => registry.void(by, form.about_id()?, reason).await,
        "rerun" => registry.rerun(by, id, at, form.filled("fixed")).await,
        "approve" => registry.approve(by, id, at, email).await,
        "delivered" => registry.record_delivery(by, id, at, form.get("how")).await,
        "extend" => {
            let days = form.get("days").trim().parse();
            let days = days.map_err(|_| Error::invalid("the days are not a whole number"))?;
            registry.extend_window(by, id, at, days, reason).await
        }
        "rule" => {
            let upheld = form.get("decision").parse().map_err(|_| undecided())?;
            registry.rule_on_dispute(by, id, at, upheld, reason).await
        }
        "refuse" => registry.rule_on_dispute(by, id, at, false, reason).await,
        "sent" => registry.mark_sent(by, id, at, form.about_id()?).await,
        "remove-reply" => registry.remove_reply(by, id, at, reason).await,
        "link" => registry.send_link(by, id, at, email).await,
        "setup" => {
            let (setup, secrets) = setup::read(form)?;
            registry.set_up(by, id, at, &setup, &secrets).await
        }
        "relabel" => {
            let category = form.category()?.unwrap_or_default();
            registry.relabel(by, id, form.get("name"), form.get("vendor"), category).await
        }
        _ => Err(Posted::unknown_act()),
    }
}

fn render(file: &ReviewView, reviewer: &Reviewer, posted: &Posted) -> Frame {
    let case = &file.case.file;
    let page = CasePage {
        file,
        view: &file.case,
        case,
        release: &file.case.release,
        acts: &case.acts,
        evidence: Evidence::draw(&file.case.release, &case.report),
        setup: SetupForm::new(&file.setup, &case.report),
        csrf: reviewer.csrf_token(),
        posted,
    };
    let title = format!("Review of {} {}", case.name, case.release.version);
    Frame::new(&title, &page).signed_in(reviewer).after(posted)
}

impl CasePage<'_> {
    /// The text to start from.
    fn draft(&self) -> &str {
        let verdict = self.release.verdict.as_ref().or(self.file.verdict_set_aside.as_ref());
        verdict.map_or("", |verdict| &verdict.text)
    }

    fn approval(&self) -> &'static str {
        match self.case.disclosure.awaits_approval() {
            true => "Approve it, and send a notice",
            false => "Send a new notice",
        }
    }

    fn last_recipient(&self) -> &str {
        self.file.messages.last().map_or("", |message| &message.mail.recipient)
    }

    fn notice_is_in_outbox(&self) -> bool {
        let is_it = |message: &Message| message.is_notice && message.mail.state.is_in_outbox();
        self.file.messages.iter().any(is_it)
    }

    fn fixed_in(&self, flag: &Flag) -> Option<&str> {
        self.release.rulings.iter().find(|ruling| ruling.check == flag.check)?.fixed_in.as_deref()
    }
}

impl Flag {
    /// The value and the label of each decision that is open to it.
    fn decisions(&self) -> Vec<(String, &'static str)> {
        let all = [
            (Decision::Confirm, "Confirm: it stands as raised"),
            (Decision::ConfirmHigh, "Confirm as high: it caps the score"),
            (Decision::Dismiss, "Dismiss: it was wrong"),
            (Decision::Resolve, "Resolve: it was right, and has been dealt with"),
        ];
        let is_open = |decision| objection(decision, &self.check, self.severity).is_none();
        let open = all.into_iter().filter(|(decision, _)| is_open(*decision));
        open.map(|(decision, label)| (wire_name(decision), label)).collect()
    }
}
