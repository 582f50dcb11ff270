//! What is waiting for a reviewer.

use askama::Template;
use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use uuid::Uuid;

use crate::model::address::address;
use crate::model::disclosure::Disclosure;
use crate::model::limits;
use crate::model::mail::{MailState, Message};
use crate::model::submission::{Filed, Submission};
use crate::review::outbox;
use crate::review::{CaseSummary, Desk, Pending, submissions};
use crate::web::routing::DESK_PATH;
use crate::web::site::form::{Done, Posted};
use crate::web::site::frame::Frame;
use crate::web::site::show::{Show, When};
use crate::{Category, Error, Launch, Registry, Result, Reviewer};

const DONE: [(&str, &str); 6] = [
    ("accept", "The submission is accepted, and its evaluation is queued."),
    ("close", "The submission is closed."),
    ("retry", "The evaluation is queued again."),
    ("clear", "The evaluation is cleared from the desk."),
    ("sent", "The message is marked as sent."),
    ("evaluate", "The evaluation is queued."),
];

/// Versions that wait for the same thing.
struct Tray {
    id: &'static str,
    title: &'static str,
    cases: Vec<CaseSummary>,
}

#[derive(Template)]
#[template(path = "desk.html")]
struct DeskPage<'a> {
    pressing: [Tray; 3],
    later: [Tray; 2],
    outbox: Vec<Message>,
    submissions: Vec<Filed>,
    proposals: Vec<(Uuid, String)>,
    unfinished: Vec<Pending>,
    given_up: Vec<Pending>,
    takes_ratings: bool,
    csrf: String,
    posted: &'a Posted,
}

pub async fn page(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Query(done): Query<Done>,
) -> Result<Frame> {
    Ok(render(&registry, &reviewer, Posted::default()).await?.done(done.among(&DONE)))
}

pub async fn post(
    State(registry): State<Registry>,
    reviewer: Reviewer,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    let outcome = act(&registry, &reviewer, &posted).await;
    let outcome = outcome.map(|()| address(DESK_PATH, [("done", posted.get("act"))]));
    posted.answer(outcome, |posted| render(&registry, &reviewer, posted)).await
}

async fn act(registry: &Registry, by: &Reviewer, form: &Posted) -> Result<()> {
    match form.get("act") {
        "accept" => {
            let (id, target, args) = (form.about_id()?, form.filled("target"), form.get("args"));
            submissions::accept_as(registry.context(), by, id, target, Some(args), form.category()?)
                .await
                .map(drop)
        }
        "close" => registry.close_submission(by, form.about_id()?, form.get("reason")).await,
        "retry" => registry.retry(by, form.about_id()?).await,
        "clear" => registry.clear_given_up(by, form.about_id()?).await,
        "sent" => {
            let entry =
                form.get("entry").parse().map_err(|_| Error::invalid("`entry` is not a UUID"))?;
            registry.mark_sent(by, entry, form.get("version"), form.about_id()?).await
        }
        "evaluate" => {
            let launch = Launch::parse(form.get("target"), form.get("args"))?;
            registry.evaluate(by, &launch, form.category()?).await.map(drop)
        }
        _ => Err(Posted::unknown_act()),
    }
}

async fn render(registry: &Registry, reviewer: &Reviewer, posted: Posted) -> Result<Frame> {
    let submissions = submissions::waiting(registry.context(), reviewer).await?;
    let Desk { mut withheld, unreviewed, unfinished, given_up } = registry.desk(reviewer).await?;
    let mut tray = |id, title, belongs: fn(&Disclosure) -> bool| {
        let cases = withheld.extract_if(.., |case| belongs(&case.disclosure)).collect();
        Tray { id, title, cases }
    };
    let pressing = [
        tray("disputes", "Disputes and requests", Disclosure::needs_an_answer),
        tray("held", "Held, to approve", Disclosure::awaits_approval),
        tray("notices", "Notices to deliver", Disclosure::awaits_delivery),
    ];
    let later = [
        tray("windows", "Windows running", Disclosure::is_in_window),
        Tray { id: "unreviewed", title: "Without a verdict", cases: unreviewed },
    ];
    let csrf = reviewer.csrf_token();
    let page = DeskPage {
        takes_ratings: registry.settings().ratings.is_some(),
        pressing,
        later,
        outbox: outbox::unsent(registry.context(), reviewer).await?,
        submissions,
        proposals: crate::review::setups::proposed(registry.context(), reviewer).await?,
        unfinished,
        given_up,
        csrf,
        posted: &posted,
    };
    Ok(Frame::new("Review desk", &page).signed_in(reviewer).after(&posted))
}

impl DeskPage<'_> {
    /// The anchor, title and length of each list.
    fn counts(&self) -> Vec<(&'static str, &'static str, usize)> {
        let count = |tray: &Tray| (tray.id, tray.title, tray.cases.len());
        let others = [
            ("outbox", "Mail to send", self.outbox.len()),
            ("submissions", "Submissions", self.submissions.len()),
            ("given-up", "Given up", self.given_up.len()),
            ("queue", "Queued or running", self.unfinished.len()),
        ];
        self.pressing.iter().map(count).chain(others).chain(self.later.iter().map(count)).collect()
    }
}

impl CaseSummary {
    fn path(&self) -> String {
        address(
            &format!("{DESK_PATH}/entries/{}", self.entry_id),
            [("version", self.version.as_str())],
        )
    }
}

impl Message {
    fn path(&self) -> String {
        address(
            &format!("{DESK_PATH}/entries/{}", self.entry),
            [("version", self.version.as_str())],
        )
    }
}

impl Submission {
    fn first_args(&self) -> &str {
        self.notes.first().map_or("", |note| &note.args)
    }
}
