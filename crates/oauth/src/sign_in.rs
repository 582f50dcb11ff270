//! The authorisation code flow, with a person at a browser.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rand::RngExt;
use rand::rngs::StdRng;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use crate::discovery::{Issuer, Resource, listed};
use crate::error::{Error, Result};
use crate::grant::{Grant, Registered, Tokens};
use crate::redirect::Redirect;
use crate::web::{Web, send};

const OFFLINE: &str = "offline_access";
const IN_BODY: &str = "client_secret_post";
const IN_HEADER: &str = "client_secret_basic";

/// Who signs in. With no id, a client is registered.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Identity {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// In place of the scope that the server names.
    pub scope: Option<String>,
    /// Of the redirect. 0 takes a free one.
    pub port: u16,
}

/// `open` shows the person the page on which to sign in.
pub fn sign_in(server: &Url, identity: &Identity, open: impl FnOnce(&Url)) -> Result<Grant> {
    let web = Web::new(server)?;
    let resource = Resource::of(&web)?;
    let issuer = Issuer::of(&web, &resource)?;
    let redirect = Redirect::listen(identity.port)?;
    let client = match identity.client_id.clone() {
        Some(id) => {
            let sends_secret_in_body = way_to_prove(&issuer, &[IN_HEADER, IN_BODY]) == IN_BODY;
            Registered { id, secret: identity.client_secret.clone(), sends_secret_in_body }
        }
        None => register(&web, &issuer, &redirect)?,
    };
    let [state, verifier] = [random(), random()];
    let mut page = issuer.authorization.clone();
    page.query_pairs_mut()
        .extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", &redirect.uri),
            ("state", &state),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
            ("code_challenge_method", "S256"),
            ("resource", &resource.name),
        ])
        .extend_pairs(asking_for(identity.scope.clone().or(resource.scope), &issuer));
    open(&page);

    let answer = redirect.answer(&state)?;
    // RFC 9207: a code from another issuer must not be taken to this one.
    let is_promised = issuer.metadata["authorization_response_iss_parameter_supported"] == true;
    if answer.get("iss").map_or(is_promised, |named| issuer.metadata["issuer"] != **named) {
        return Err(Error::Refused(
            "the answer does not come from the issuer that was asked".into(),
        ));
    }
    let Some(code) = answer.get("code") else {
        let why =
            answer.get("error_description").or(answer.get("error")).cloned().unwrap_or_default();
        return Err(Error::Refused(format!("the sign-in was refused: {why:.300}")));
    };
    let mut grant = Grant {
        server: web.server.clone(),
        resource: resource.name,
        token_endpoint: issuer.token,
        client,
        tokens: Tokens::default(),
    };
    let fields = [
        ("grant_type", "authorization_code"),
        ("code", code),
        ("redirect_uri", &redirect.uri),
        ("code_verifier", &verifier),
    ];
    grant.ask(&web, &fields).map(|()| grant)
}

/// An OpenID provider gives a refresh token only with that scope, and a consent to it.
fn asking_for(scope: Option<String>, issuer: &Issuer) -> Vec<(&'static str, String)> {
    let Some(scope) = scope else { return Vec::new() };
    match listed(&issuer.metadata, "scopes_supported").contains(&OFFLINE) {
        true if scope.contains(OFFLINE) => vec![("scope", scope), ("prompt", "consent".into())],
        true => vec![("scope", format!("{scope} {OFFLINE}")), ("prompt", "consent".into())],
        false => vec![("scope", scope)],
    }
}

fn register(web: &Web, issuer: &Issuer, redirect: &Redirect) -> Result<Registered> {
    let Some(place) = issuer.registration.clone() else {
        return Err(Error::Refused("it registers no new client, so give --client-id".to_owned()));
    };
    let way = way_to_prove(issuer, &["none", IN_HEADER, IN_BODY]);
    let request = web.http.post(place).json(&json!({
        "client_name": "MCP Verdict",
        "application_type": "native",
        "redirect_uris": [redirect.uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": way,
    }));
    let body = send(request)?.granted("the registration")?;
    let text = |key: &str| body[key].as_str().map(str::to_owned);
    let way = body["token_endpoint_auth_method"].as_str().unwrap_or(way);
    Ok(Registered {
        id: text("client_id")
            .ok_or_else(|| Error::Fault("its registration gives no `client_id`".into()))?,
        secret: text("client_secret").filter(|_| way != "none"),
        sends_secret_in_body: way == IN_BODY,
    })
}

/// The first of these that the issuer takes, or else the very first.
fn way_to_prove(issuer: &Issuer, ways: &[&'static str]) -> &'static str {
    let taken = listed(&issuer.metadata, "token_endpoint_auth_methods_supported");
    ways.iter().find(|way| taken.contains(way)).unwrap_or(&ways[0])
}

fn random() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::make_rng::<StdRng>().random::<[u8; 32]>())
}
