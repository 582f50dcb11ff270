//! The tokens of one sign-in, and all that it takes to renew them.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

use crate::error::{Error, Result};
use crate::web::{Web, send};

/// A token that would run out during an evaluation is renewed before it.
const MARGIN: SignedDuration = SignedDuration::from_mins(15);

/// It has no `Debug`, since it holds secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Grant {
    pub(crate) server: Url,
    pub(crate) resource: String,
    pub(crate) token_endpoint: Url,
    pub(crate) client: Registered,
    pub(crate) tokens: Tokens,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Registered {
    pub id: String,
    pub secret: Option<String>,
    pub sends_secret_in_body: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tokens {
    access: String,
    refresh: Option<String>,
    expires_at: Option<Timestamp>,
}

impl Grant {
    pub fn access_token(&self) -> &str {
        &self.tokens.access
    }

    /// Renews it if it is near its end or is no longer taken. Save it afterwards, since a refresh
    /// token may be good only once. An error leaves it as it was.
    pub fn keep_fresh(&mut self) -> Result<()> {
        let web = Web::new(&self.server)?;
        let is_ending = self.tokens.expires_at.is_some_and(|end| end < Timestamp::now() + MARGIN);
        let is_taken = |grant: &Self| Ok(web.knock(Some(grant.access_token()))?.status != 401);
        match self.tokens.refresh.clone() {
            Some(token) if is_ending || !is_taken(self)? => {
                self.ask(&web, &[("grant_type", "refresh_token"), ("refresh_token", &token)])
            }
            None if !is_taken(self)? => Err(Error::Refused("the sign-in has expired".to_owned())),
            _ => Ok(()),
        }
    }

    pub(crate) fn ask(&mut self, web: &Web, fields: &[(&str, &str)]) -> Result<()> {
        let Registered { id, secret, sends_secret_in_body } = &self.client;
        let mut request =
            web.http.post(self.token_endpoint.clone()).header("accept", "application/json");
        let mut form = Serializer::new(String::new());
        form.extend_pairs(fields).append_pair("resource", &self.resource);
        let encoded = |text: &String| byte_serialize(text.as_bytes()).collect::<String>();
        match secret {
            Some(secret) if !sends_secret_in_body => {
                request = request.basic_auth(encoded(id), Some(encoded(secret)))
            }
            _ => {
                _ = form
                    .append_pair("client_id", id)
                    .extend_pairs(secret.iter().map(|it| ("client_secret", it)))
            }
        }
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let body = send(request.body(form.finish()))?.granted("the request for a token")?;
        let text = |key: &str| body[key].as_str().map(str::to_owned);
        let access =
            text("access_token").filter(|it| it.bytes().all(|byte| byte.is_ascii_graphic()));
        let lifetime = body["expires_in"].as_i64().map(SignedDuration::from_secs);
        self.tokens = Tokens {
            access: access.ok_or_else(|| Error::Refused("no access token was given".to_owned()))?,
            refresh: text("refresh_token").or(self.tokens.refresh.take()),
            expires_at: lifetime.and_then(|lifetime| Timestamp::now().checked_add(lifetime).ok()),
        };
        Ok(())
    }
}
