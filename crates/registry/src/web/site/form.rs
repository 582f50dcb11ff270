//! A posted form. One that is refused comes back with everything that was typed.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use uuid::Uuid;

use crate::{Category, Error, Result};
use axum::http::header::{CACHE_CONTROL, SET_COOKIE};

/// No page ever holds what was typed in it.
pub const SECRETS_FIELD: &str = "secrets";

/// The fields that a page fills in or offers a choice for. Nobody would miss them, and a password
/// is never sent back.
const NOT_TYPED: [&str; 13] = [
    "about",
    "act",
    "answer",
    "category",
    "csrf",
    "decision",
    "entry",
    "grade",
    "maintainer",
    "password",
    SECRETS_FIELD,
    "seen",
    "version",
];

/// Its `act` field says which of a page's forms it is, and `about` which of several alike.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Posted {
    fields: BTreeMap<String, String>,
    #[serde(skip)]
    refusal: Option<Error>,
    /// Set once a form of the page has been filled with what was typed.
    #[serde(skip)]
    is_given_back: AtomicBool,
}

impl Posted {
    pub fn parse(body: &[u8]) -> Self {
        Self::of(url::form_urlencoded::parse(body).into_owned())
    }

    pub fn of(fields: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { fields: fields.into_iter().collect(), ..Self::default() }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The text that no form of the page has given back: its form is gone, or the whole page is.
    pub fn stranded(&self) -> Vec<String> {
        if self.filled("act").is_none() || self.is_given_back.load(Ordering::Relaxed) {
            return Vec::new();
        }
        let typed = self
            .fields()
            .filter(|(name, value)| !NOT_TYPED.contains(name) && !value.trim().is_empty());
        typed.map(|(_, value)| value.to_owned()).collect()
    }

    /// A missing field is empty.
    pub fn get(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    pub fn filled(&self, name: &str) -> Option<&str> {
        Some(self.get(name).trim()).filter(|value| !value.is_empty())
    }

    pub fn about_id(&self) -> Result<Uuid> {
        self.get("about").parse().map_err(|_| Error::invalid("`about` is not a UUID"))
    }

    pub fn category(&self) -> Result<Option<Category>> {
        self.filled("category").map(str::parse).transpose()
    }

    pub fn unknown_act() -> Error {
        Error::invalid("`act` names no form of this page")
    }

    pub fn refusal(&self) -> Option<&Error> {
        self.refusal.as_ref()
    }

    /// One form of the page.
    pub fn form(&self, act: &'static str, about: impl ToString) -> Fields<'_> {
        let about = about.to_string();
        let is_this = self.get("act") == act && self.get("about") == about;
        Fields { act, about, typed: is_this.then_some(self) }
    }

    /// Goes on to the address that the act gave, or shows the page again with why it was refused.
    pub async fn answer<Page: Future<Output = Result<impl IntoResponse>>>(
        self,
        outcome: Result<String>,
        page: impl FnOnce(Self) -> Page,
    ) -> Result<Response> {
        match outcome {
            Ok(next) => Ok(Redirect::to(&next).into_response()),
            Err(error) => Ok(page(self.refused(error)).await?.into_response()),
        }
    }

    /// Our own faults keep the text too, but their detail goes only to the log.
    pub fn refused(self, error: Error) -> Self {
        let error = match error.is_ours() {
            true => {
                tracing::error!(%error, "a form failed");
                Error::internal("the registry has a fault of its own; send the form again later")
            }
            false => error,
        };
        Self { refusal: Some(error), ..self }
    }
}

pub struct Fields<'a> {
    pub act: &'static str,
    pub about: String,
    typed: Option<&'a Posted>,
}

impl Fields<'_> {
    pub fn was_refused(&self) -> bool {
        self.typed.is_some()
    }

    /// What was typed in this form, or else `default`.
    pub fn value(&self, name: &str, default: impl AsRef<str>) -> String {
        let Some(posted) = self.typed else { return default.as_ref().to_owned() };
        posted.is_given_back.store(true, Ordering::Relaxed);
        posted.get(name).to_owned()
    }

    pub fn chose(&self, decision: impl AsRef<str>) -> bool {
        self.value("decision", "") == decision.as_ref()
    }

    /// Unique on the page, to tie a label to its field.
    pub fn id(&self, name: &str) -> String {
        [self.act, &self.about, name].join("-").replace(char::is_whitespace, "_")
    }
}

/// The query of the page that a form leads to. It picks one of our sentences and is never shown.
#[derive(Default, Deserialize)]
pub struct Done {
    done: Option<String>,
}

impl Done {
    pub fn is(&self, act: &str) -> bool {
        self.done.as_deref() == Some(act)
    }

    pub fn among(&self, sentences: &[(&str, &'static str)]) -> Option<&'static str> {
        let found = sentences.iter().find(|(act, _)| Some(*act) == self.done.as_deref());
        found.map(|(_, sentence)| *sentence)
    }
}

/// The query that picks a version.
#[derive(Deserialize)]
pub struct At {
    pub version: Option<String>,
}

pub fn with_cookie(cookie: String, next: &str) -> Response {
    ([(SET_COOKIE, cookie.as_str()), (CACHE_CONTROL, "no-store")], Redirect::to(next))
        .into_response()
}

/// `10,000`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
