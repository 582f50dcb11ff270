//! Keeps each route to its audience, and tells a handler who is asking.

use std::net::SocketAddr;

use axum::RequestExt;
use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, FromRequestParts, RawPathParams, Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, COOKIE, REFERRER_POLICY};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::audience::Audience;
use crate::community::builders::Builder;
use crate::fleet::tokens::worker_named_by;
use crate::model::address::address;
use crate::model::{ratings, token};
use crate::{Client, Error, Link, Registry, Result, Reviewer};

/// Where the site serves the reviewers' sign-in page.
pub const SIGN_IN_PATH: &str = "/review/sign-in";
/// The reviewers' first page. All of theirs are under it.
pub const DESK_PATH: &str = "/review";

pub async fn guard(
    State((registry, audience)): State<(Registry, Audience)>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let is_get = request.method().is_safe();
    match audience {
        Audience::Public => return Ok(next.run(request).await),
        Audience::Reviewer => {
            let cookies = values(request.headers(), COOKIE).join(";");
            let Some(reviewer) = registry.reviewer(&cookies).await? else {
                let next =
                    Some(here(&request)).filter(|here| here != DESK_PATH).unwrap_or_default();
                let sign_in = address(SIGN_IN_PATH, [("next", next.as_str())]);
                return Ok(match holds_an_act(request).await? {
                    // The browser posts the form there again, which keeps it through signing in.
                    true => Redirect::temporary(&sign_in),
                    false if is_get => Redirect::to(&sign_in),
                    false => Redirect::to(SIGN_IN_PATH),
                }
                .into_response());
            };
            if !is_get {
                request = check_csrf(request, &reviewer.csrf_token()).await?;
            }
            request.extensions_mut().insert(reviewer);
        }
        Audience::Builder => {
            let cookies = values(request.headers(), COOKIE).join(";");
            let Some(builder) = registry.builder(&cookies).await? else {
                let sign_in = address(ratings::SIGN_IN_PATH, [("next", here(&request).as_str())]);
                if holds_an_act(request).await? {
                    return Err(Error::Denied(
                        "you are signed out; load the form's page to sign in again".to_owned(),
                    ));
                }
                return Ok(Redirect::to(&sign_in).into_response());
            };
            if !is_get {
                request = check_csrf(request, &builder.csrf_token()).await?;
            }
            request.extensions_mut().insert(builder);
        }
        Audience::Maintainer => {
            let params = request.extract_parts::<RawPathParams>().await.map_err(Error::invalid)?;
            let secret = params.iter().find(|(name, _)| *name == "token").unwrap_or_default().1;
            let link = registry.link(secret).await?;
            request.extensions_mut().insert(link);
        }
        Audience::Worker => {
            let given = values(request.headers(), AUTHORIZATION).join(",");
            let name = worker_named_by(registry.context(), &given).await?;
            request.extensions_mut().insert(WorkerName(name));
        }
        Audience::Operator => {
            let given = values(request.headers(), AUTHORIZATION).join(",");
            let secret = registry.settings().operator_token.as_ref();
            if !secret.is_some_and(|secret| token::matches(&given, &format!("Bearer {secret}"))) {
                return Err(Error::Denied("this needs the operator's token".to_owned()));
            }
        }
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert("x-robots-tag", HeaderValue::from_static("noindex"));
    if audience == Audience::Maintainer {
        response.headers_mut().insert(REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    }
    Ok(response)
}

fn here(request: &Request) -> String {
    request.uri().path_and_query().map(ToString::to_string).unwrap_or_default()
}

/// Whether it is one of our pages' forms, which may hold text that someone would hate to lose.
async fn holds_an_act(request: Request) -> Result<bool> {
    let form = to_bytes(request.into_body(), usize::MAX).await.map_err(Error::invalid)?;
    Ok(url::form_urlencoded::parse(&form).any(|(name, _)| name == "act"))
}

async fn check_csrf(request: Request, expected: &str) -> Result<Request> {
    let (parts, body) = request.into_parts();
    // The front has already read the body and held it to the limit.
    let form = to_bytes(body, usize::MAX).await.map_err(Error::invalid)?;
    let mut fields = url::form_urlencoded::parse(&form);
    if !fields.any(|(name, value)| name == "csrf" && token::matches(&value, expected)) {
        return Err(Error::Denied(
            "the form is from another session; load its page again".to_owned(),
        ));
    }
    Ok(Request::from_parts(parts, Body::from(form)))
}

fn values(headers: &HeaderMap, name: HeaderName) -> Vec<&str> {
    headers.get_all(name).iter().filter_map(|value| value.to_str().ok()).collect()
}

fn proof<T: Clone + Send + Sync + 'static>(parts: &Parts) -> Result<T> {
    let proof = parts.extensions.get().cloned();
    proof.ok_or_else(|| Error::internal("a handler asks for more than its route's audience proves"))
}

/// Lets a handler extract what the guard has proved.
macro_rules! extract_proof {
    ($($proved:ty),*) => {$(
        impl FromRequestParts<Registry> for $proved {
            type Rejection = Error;

            async fn from_request_parts(parts: &mut Parts, _: &Registry) -> Result<Self> {
                proof(parts)
            }
        }
    )*};
}

extract_proof!(Reviewer, Builder, Link);

impl FromRequestParts<Registry> for Client {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, registry: &Registry) -> Result<Self> {
        let ConnectInfo(peer) = proof::<ConnectInfo<SocketAddr>>(parts)?;
        // Only the last value is the proxy's own; a client can write the others.
        let forwarded = values(&parts.headers, HeaderName::from_static("x-forwarded-for"))
            .last()
            .and_then(|list| list.rsplit(',').next()?.trim().parse().ok())
            .filter(|_| registry.settings().behind_proxy);
        Ok(Self(forwarded.unwrap_or(peer.ip())))
    }
}

/// Whose token the request had.
#[derive(Clone)]
pub struct WorkerName(pub String);
