//! A builder's rating of one version.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use uuid::Uuid;
use verdict_bridging::Answer;

use crate::community::builders::Builder;
use crate::model::address::address;
use crate::model::ratings::{OwnRating, Rating, limits};
use crate::model::wire::{Details, Entry, Release};
use crate::publish::read;
use crate::web::site::form::{At, Done, Posted};
use crate::web::site::frame::Frame;
use crate::web::site::show::Show;
use crate::{Client, Error, Registry, Result};

pub const PATH: &str = "/community/entries";

const DONE: [(&str, &str); 2] =
    [("rate", "Your rating is saved."), ("withdraw", "Your rating is withdrawn, with its note.")];

#[derive(Template)]
#[template(path = "community/rate.html")]
struct RatePage<'a> {
    entry: &'a Entry,
    release: &'a Release,
    own: Option<&'a OwnRating>,
    is_maintainer: bool,
    csrf: String,
    posted: &'a Posted,
}

pub fn path(entry: Uuid, version: &str, done: &str) -> String {
    address(&format!("{PATH}/{entry}"), [("version", version), ("done", done)])
}

pub async fn page(
    State(registry): State<Registry>,
    builder: Builder,
    Path(id): Path<Uuid>,
    Query(at): Query<At>,
    Query(done): Query<Done>,
) -> Result<Frame> {
    let page = render(&registry, &builder, id, at.version.as_deref(), Posted::default()).await?;
    Ok(page.done(done.among(&DONE)))
}

pub async fn post(
    State(registry): State<Registry>,
    client: Client,
    builder: Builder,
    Path(entry): Path<Uuid>,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    // From the form, since a newer version may have been published while it was open.
    let version = posted.get("about").to_owned();
    let act = async {
        match posted.get("act") {
            "rate" => registry.rate(client, &builder, &rating(entry, &version, &posted)?).await,
            "withdraw" => registry.withdraw_rating(&builder, entry, &version).await,
            _ => Err(Posted::unknown_act()),
        }
    };
    let outcome = act.await.map(|()| path(entry, &version, posted.get("act")));
    posted
        .answer(outcome, |posted| render(&registry, &builder, entry, Some(&version), posted))
        .await
}

fn rating<'a>(entry: Uuid, version: &'a str, form: &'a Posted) -> Result<Rating<'a>> {
    Ok(Rating {
        entry,
        version,
        grade: form.get("grade").parse().map_err(Error::invalid)?,
        answer: form.get("answer").parse().map_err(Error::invalid)?,
        note: form.get("note"),
        is_maintainer: form.filled("maintainer").is_some(),
    })
}

async fn render(
    registry: &Registry,
    builder: &Builder,
    id: Uuid,
    version: Option<&str>,
    posted: Posted,
) -> Result<Frame> {
    let Details { entry, release } = read::details(registry.context(), id, version).await?;
    let ratings = registry.ratings_by(builder, Some(id)).await?;
    let page = RatePage {
        entry: &entry,
        release: &release,
        own: ratings.iter().find(|rating| rating.version == release.version),
        is_maintainer: ratings.iter().any(|rating| rating.is_maintainer),
        csrf: builder.csrf_token(),
        posted: &posted,
    };
    Ok(Frame::new(&format!("Rate {} {}", entry.name, release.version), &page).after(&posted))
}

impl RatePage<'_> {
    /// The answer and the note that are saved.
    fn saved(&self) -> (&str, &str) {
        self.own.map_or(("", ""), |own| (own.answer.word(), &own.note))
    }
}

pub fn label(answer: &Answer) -> &'static str {
    match answer {
        Answer::Yes => "Yes, it matches",
        Answer::Partly => "Partly",
        Answer::No => "No, it does not",
    }
}
