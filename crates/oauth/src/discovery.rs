//! From a server's address to its authorisation server (RFC 9728 and RFC 8414).

use serde_json::{Value, json};
use url::Url;

use crate::error::{Error, Result};
use crate::web::{Web, is_loopback};

const OF_A_RESOURCE: &str = "oauth-protected-resource";
const OF_AN_ISSUER: [&str; 2] = ["oauth-authorization-server", "openid-configuration"];

/// What a protected server says of itself.
pub struct Resource {
    /// What a token is asked for.
    pub name: String,
    pub issuer: Url,
    pub scope: Option<String>,
    /// It has no metadata, as revision 2025-03-26 allowed.
    is_its_own_issuer: bool,
}

pub struct Issuer {
    pub metadata: Value,
    pub authorization: Url,
    pub token: Url,
    pub registration: Option<Url>,
}

/// What is wrong with a server's documents, each a clause. It sends no credential.
pub fn faults_in_discovery(server: &str) -> Vec<String> {
    let mut faults = Vec::new();
    let mut look = || {
        let web = Web::new(&server.parse().map_err(|_| Error::NotProtected)?)?;
        let resource = Resource::of(&web)?;
        if resource.is_its_own_issuer {
            faults.push("it publishes no metadata as a protected resource".to_owned());
        }
        // Checking a server on this machine must not be a reason to leave it.
        if is_loopback(&web.server) && !is_loopback(&resource.issuer) {
            return Ok(());
        }
        let issuer = Issuer::of(&web, &resource)?;
        if issuer.registration.is_none()
            && issuer.metadata["client_id_metadata_document_supported"] != true
        {
            faults
                .push("a new client cannot register, so each needs an id given by hand".to_owned());
        }
        Ok(())
    };
    if let Err(Error::Fault(fault)) = look() {
        faults.push(fault);
    }
    faults
}

impl Resource {
    pub fn of(web: &Web) -> Result<Self> {
        let (server, answer) = (&web.server, web.knock(None)?);
        let named = parameter(&answer.challenge, "resource_metadata");
        let places = match &named {
            Some(named) => vec![web.place("`resource_metadata`", named)?],
            None => {
                vec![well_known(server, OF_A_RESOURCE), well_known(&root(server), OF_A_RESOURCE)]
            }
        };
        let scope = parameter(&answer.challenge, "scope");
        let Some(metadata) = web.first_document(places)? else {
            return match named {
                Some(_) => Err(Error::Fault("its `resource_metadata` leads to no JSON".to_owned())),
                None if answer.status != 401 => Err(Error::NotProtected),
                None => Ok(Self {
                    name: on_origin(server, server.path()).to_string(),
                    issuer: root(server),
                    scope,
                    is_its_own_issuer: true,
                }),
            };
        };
        let name = metadata["resource"].as_str().filter(|name| covers(name, server));
        let name =
            name.ok_or_else(|| Error::Fault("its metadata is of another `resource`".to_owned()))?;
        let issuer = metadata["authorization_servers"][0].as_str();
        let issuer = issuer.ok_or_else(|| {
            Error::Fault("its metadata has no `authorization_servers`".to_owned())
        })?;
        let supported =
            Some(listed(&metadata, "scopes_supported").join(" ")).filter(|it| !it.is_empty());
        Ok(Self {
            name: name.to_owned(),
            issuer: web.place("authorisation server", issuer)?,
            scope: scope.or(supported),
            is_its_own_issuer: false,
        })
    }
}

impl Issuer {
    pub fn of(web: &Web, Resource { issuer, is_its_own_issuer, .. }: &Resource) -> Result<Self> {
        let fault = |what: &str| Err(Error::Fault(format!("its authorisation server {what}")));
        let name = issuer.as_str().trim_end_matches('/');
        let appended = format!("{name}/.well-known/{}", OF_AN_ISSUER[1]).parse().ok();
        let places = OF_AN_ISSUER.map(|document| well_known(issuer, document)).into_iter();
        let metadata =
            match web.first_document(places.chain(appended.filter(|_| issuer.path() != "/")))? {
                Some(metadata) => metadata,
                None if *is_its_own_issuer => json!({
                    "issuer": name,
                    "authorization_endpoint": format!("{name}/authorize"),
                    "token_endpoint": format!("{name}/token"),
                    "registration_endpoint": format!("{name}/register"),
                    "code_challenge_methods_supported": ["S256"],
                }),
                None => return fault("publishes no metadata"),
            };
        if !is_its_own_issuer && !metadata["issuer"].as_str().is_some_and(|it| spells(it, issuer)) {
            return fault("names another `issuer` in its metadata");
        }
        if !listed(&metadata, "code_challenge_methods_supported").contains(&"S256") {
            return fault("does not offer PKCE with S256");
        }
        let place = |key: &str| {
            metadata[key].as_str().map(|it| web.place(&format!("`{key}`"), it)).transpose()
        };
        let (Some(authorization), Some(token)) =
            (place("authorization_endpoint")?, place("token_endpoint")?)
        else {
            return fault("lacks an `authorization_endpoint` or a `token_endpoint`");
        };
        Ok(Self { authorization, token, registration: place("registration_endpoint")?, metadata })
    }
}

pub fn listed<'a>(document: &'a Value, key: &str) -> Vec<&'a str> {
    document[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Without the user, the password and the query, which may be secrets and would be shown.
fn on_origin(url: &Url, path: &str) -> Url {
    let mut place = url.join("/").expect("an address on the web has a root");
    // These fail only for a URL with no host.
    let _ = (place.set_username(""), place.set_password(None));
    place.set_path(path);
    place
}

fn root(url: &Url) -> Url {
    on_origin(url, "/")
}

fn well_known(url: &Url, document: &str) -> Url {
    on_origin(url, &format!("/.well-known/{document}{}", url.path().trim_end_matches('/')))
}

/// Parsing drops a default port and a host's capitals, so both sides must be parsed.
fn spells(text: &str, url: &Url) -> bool {
    text.parse().is_ok_and(|it: Url| {
        it.as_str().trim_end_matches('/') == url.as_str().trim_end_matches('/')
    })
}

/// A token for another resource would let this server act there as the user.
fn covers(resource: &str, server: &Url) -> bool {
    resource.parse().is_ok_and(|resource: Url| {
        let rest = server.path().strip_prefix(resource.path().trim_end_matches('/'));
        resource.origin() == server.origin()
            && rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
    })
}

fn parameter(challenge: &str, name: &str) -> Option<String> {
    let mut starts = challenge.match_indices(name);
    starts.find_map(|(at, _)| {
        let is_a_name = at == 0 || challenge[..at].ends_with([' ', ',']);
        let value = challenge[at + name.len()..].strip_prefix('=').filter(|_| is_a_name)?;
        let value = match value.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split([',', ' ']).next(),
        };
        value.filter(|it| !it.is_empty()).map(str::to_owned)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_challenge_gives_its_parameters() {
        let challenge = r#"Bearer error="insufficient_scope", my_scope=x, scope="a b", realm=c"#;
        let read = |name| parameter(challenge, name);
        assert_eq!(
            [read("scope"), read("realm"), read("lack")],
            [Some("a b".into()), Some("c".into()), None]
        );
    }

    #[test]
    fn a_resource_covers_only_its_own_paths() {
        let server = "https://a.test/team/mcp".parse().unwrap();
        for (resource, is_own) in [
            ("https://a.test", true),
            ("https://a.test/team/mcp/", true),
            ("https://a.test/te", false),
            ("https://b.test/team/mcp", false),
        ] {
            assert_eq!(covers(resource, &server), is_own, "{resource}");
        }
    }

    #[test]
    fn a_place_on_an_origin_holds_no_credential() {
        let server: Url = "https://me:hunter2@a.test/mcp?key=hunter2".parse().unwrap();
        assert_eq!(on_origin(&server, server.path()).as_str(), "https://a.test/mcp");
        assert_eq!(well_known(&server, "b").as_str(), "https://a.test/.well-known/b/mcp");
    }

    #[test]
    fn an_issuer_is_the_same_as_its_own_spelling() {
        let written = "https://Login.test:443/team";
        let issuer: Url = written.parse().unwrap();
        assert!(spells(written, &issuer));
        assert!(!spells("https://login.test/other", &issuer));
    }
}
