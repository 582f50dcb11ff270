//! Hands a message to the mail server.

use std::time::Duration;

use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};

use crate::model::input;
use crate::{Error, Result, Settings};

const SENDING_TIME: Duration = Duration::from_secs(50);

pub struct Mailer {
    pub from: Mailbox,
    smtp: Option<AsyncSmtpTransport<Tokio1Executor>>,
}

pub enum Unsent {
    NoServer,
    /// Trying again could help.
    Passing(String),
    Refused(String),
}

impl Mailer {
    pub fn new(settings: &Settings) -> Result<Self> {
        let from = settings.mail_from.parse().map_err(|_| {
            Error::invalid("the sender of mail is not of the form name@host or Name <name@host>")
        })?;
        let smtp = settings.smtp.as_deref().map(AsyncSmtpTransport::<Tokio1Executor>::from_url);
        let smtp = smtp.transpose().map_err(|_| {
            Error::invalid(
                "the mail server's URL is not of the form smtp[s]://[USER:PASSWORD@]HOST[:PORT]",
            )
        })?;
        Ok(Self { from, smtp: smtp.map(|builder| builder.build()) })
    }

    pub async fn send(&self, recipient: &str, message: &str) -> Result<(), Unsent> {
        let smtp = self.smtp.as_ref().ok_or(Unsent::NoServer)?;
        let envelope = input::email(recipient)
            .and_then(|to| {
                Envelope::new(Some(self.from.email.clone()), vec![to]).map_err(Error::internal)
            })
            .map_err(|error| Unsent::Refused(error.to_string()))?;
        match tokio::time::timeout(SENDING_TIME, smtp.send_raw(&envelope, message.as_bytes())).await
        {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) if error.is_permanent() => Err(Unsent::Refused(error.to_string())),
            Ok(Err(error)) => Err(Unsent::Passing(error.to_string())),
            Err(_) => Err(Unsent::Passing("the mail server did not answer in time".to_owned())),
        }
    }
}
