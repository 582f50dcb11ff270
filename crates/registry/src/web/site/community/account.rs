//! A builder's own ratings, and the ways out.

use askama::Template;
use axum::Form;
use axum::extract::State;
use axum::response::Response;
use verdict_bridging::rules;

use super::rate;
use super::rate::label;
use crate::community::builders::Builder;
use crate::model::address::address;
use crate::model::ratings::{OwnRating, SIGN_IN_PATH};
use crate::web::site::form::{Posted, with_cookie};
use crate::web::site::frame::Frame;
use crate::web::site::show::{Show, When};
use crate::{Registry, Result};

#[derive(Template)]
#[template(path = "community/account.html")]
struct Account {
    builder: Builder,
    ratings: Vec<OwnRating>,
    posted: Posted,
}

pub async fn page(State(registry): State<Registry>, builder: Builder) -> Result<Frame> {
    let ratings = registry.ratings_by(&builder, None).await?;
    Ok(Frame::new("Your ratings", &Account { builder, ratings, posted: Posted::default() }))
}

pub async fn post(
    State(registry): State<Registry>,
    builder: Builder,
    Form(posted): Form<Posted>,
) -> Result<Response> {
    match posted.get("act") {
        "sign-out" => registry.sign_out_builder(&builder).await?,
        "delete" => registry.delete_builder(&builder).await?,
        _ => return Err(Posted::unknown_act()),
    }
    let next = address(SIGN_IN_PATH, [("done", posted.get("act"))]);
    Ok(with_cookie(registry.builder_cookie(None), &next))
}

impl OwnRating {
    fn path(&self) -> String {
        rate::path(self.entry_id, &self.version, "")
    }
}
