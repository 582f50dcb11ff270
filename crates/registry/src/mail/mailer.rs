//! Hands a message to the mail server.

use std::time::Duration;

use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use url::Url;

use crate::model::input;
use crate::{Error, Result, Settings};

type Smtp = AsyncSmtpTransport<Tokio1Executor>;

/// The replies that refuse our password, or ask for one. They say nothing of the message.
const SIGN_IN_REFUSED: [u16; 4] = [530, 534, 535, 538];

pub struct Mailer {
    pub from: Mailbox,
    smtp: Option<Smtp>,
}

pub enum Unsent {
    NoServer,
    /// Trying again could help, perhaps once the operator has mended something.
    Passing(String),
    Refused(String),
}

impl Mailer {
    pub fn new(settings: &Settings) -> Result<Self> {
        let from: Mailbox = settings.mail_from.parse().map_err(|_| {
            Error::invalid("the sender of mail is not of the form name@host or Name <name@host>")
        })?;
        let site = Url::parse(&settings.public_url).ok();
        let site = site.as_ref().and_then(Url::domain).filter(|domain| domain.contains('.'));
        let own_name = site.unwrap_or(from.email.domain());
        let smtp = settings.smtp.as_deref().map(|url| transport(url, own_name)).transpose()?;
        Ok(Self { from, smtp })
    }

    pub async fn send(
        &self,
        recipient: &str,
        message: &str,
        within: Duration,
    ) -> Result<(), Unsent> {
        let smtp = self.smtp.as_ref().ok_or(Unsent::NoServer)?;
        let envelope = input::email(recipient)
            .and_then(|to| {
                Envelope::new(Some(self.from.email.clone()), vec![to]).map_err(Error::internal)
            })
            .map_err(|error| Unsent::Refused(error.to_string()))?;
        let sent = tokio::time::timeout(within, smtp.send_raw(&envelope, message.as_bytes())).await;
        match sent {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error))
                if error.status().is_some_and(|code| SIGN_IN_REFUSED.contains(&code.into())) =>
            {
                Err(Unsent::Passing(format!("the mail server refused our sign-in: {error}")))
            }
            Ok(Err(error)) if error.is_permanent() => Err(Unsent::Refused(error.to_string())),
            Ok(Err(error)) => Err(Unsent::Passing(error.to_string())),
            Err(_) => Err(Unsent::Passing("the mail server did not answer in time".to_owned())),
        }
    }
}

/// We greet the server as `own_name`, unless the URL's path gives another.
fn transport(text: &str, own_name: &str) -> Result<Smtp> {
    // The cause could quote the password.
    let malformed = || {
        Error::invalid(
            "the mail server's URL is not of the form smtp[s]://[USER:PASSWORD@]HOST[:PORT]",
        )
    };
    let url = Url::parse(text).map_err(|_| malformed())?;
    let mut smtp = Smtp::from_url(text).map_err(|_| malformed())?;
    if url.path().len() <= 1 {
        smtp = smtp.hello_name(ClientId::Domain(own_name.to_owned()));
    }
    let tls = TlsParameters::builder(url.host_str().ok_or_else(malformed)?.to_owned());
    let tls = match (url.scheme(), url.password()) {
        ("smtp", Some(_)) => tls.build().map(Tls::Required),
        // As between mail servers: a relay's certificate is seldom one that could be checked, and
        // the other choice is no encryption at all.
        ("smtp", None) if !url.query_pairs().any(|(name, _)| name == "tls") => {
            tls.dangerous_accept_invalid_certs(true).build().map(Tls::Opportunistic)
        }
        _ => return Ok(smtp.build()),
    };
    let tls =
        tls.map_err(|error| Error::Internal(format!("cannot set up TLS for mail: {error}")))?;
    Ok(smtp.tls(tls).build())
}
