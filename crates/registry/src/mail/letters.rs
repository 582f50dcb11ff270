//! The words of each message. All are plain text.

use std::time::UNIX_EPOCH;

use jiff::{SignedDuration, Timestamp};
use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};
use lettre::{Address, Message};
use uuid::Uuid;
use verdict_report::{Report, terminal, to_json};

use crate::model::case::Case;
use crate::model::disclosure::Stage;
use crate::model::text::prose;
use crate::{Error, Result};

const WIDTH: usize = 76;

pub struct Letter {
    pub subject: String,
    text: String,
    report_json: Option<String>,
    /// The days of silence that it promises from its delivery.
    pub window_days: Option<u32>,
}

/// The whole evaluation and the verdict.
pub fn notice(case: &Case, report: &Report, window_days: u32, link: &str) -> Result<Letter> {
    let title = case.title();
    let verdict = case.state.current_verdict().map_or("", |verdict| &verdict.text);
    let options = terminal::Options { width: WIDTH, color: false, verbose: true };
    let text = format!(
        "MCP Verdict has tested {title}, and the result is one that we tell a\n\
         maintainer about before we publish it.\n\n\
         It stays private for at least {window_days} days from the delivery of this message.\n\
         {}\n\
         THE REVIEWER'S VERDICT\n\n{}\n\n\
         THE EVALUATION\n\n{}\n\
         The attached report.json holds every call and reply. `mcp-verdict replay\n\
         report.json` makes the same calls on your own machine.\n",
        invitation(link),
        quoted(verdict),
        terminal::report(report, None, options),
    );
    Ok(Letter {
        subject: format!("Before we publish: our evaluation of {title}"),
        text,
        report_json: Some(to_json(report).map_err(Error::internal)?),
        window_days: Some(window_days),
    })
}

pub fn link(case: &Case, link: &str) -> Letter {
    let title = case.title();
    Letter::plain(
        format!("Your private link to our evaluation of {title}"),
        format!("MCP Verdict has tested {title}.\n{}", invitation(link)),
    )
}

/// A reviewer `did` something that the maintainer must hear of. The case is as that has left it.
pub fn update(case: &Case, did: &str, words: &str, now: Timestamp) -> Letter {
    let (title, disclosure) = (case.title(), case.state.disclosure);
    let next = match disclosure.stage {
        Stage::Window { ends_at } if ends_at > now => {
            let date = ends_at.strftime("%-d %B %Y, %H:%M UTC");
            format!("It will not be published before {date}.\n")
        }
        Stage::Window { .. } if disclosure.due_at().is_some() => {
            "The window has ended, so it is due to be published now.\n".to_owned()
        }
        Stage::Window { .. } => "It stays private until a reviewer has answered you.\n".to_owned(),
        Stage::AwaitingDelivery { window_days } => {
            format!("The window of {window_days} days begins when our notice is delivered.\n")
        }
        Stage::AwaitingApproval => {
            "You will have a notice, and time to answer, before a finding is published.\n"
                .to_owned()
        }
        Stage::Clear => String::new(),
    };
    Letter::plain(
        format!("About our evaluation of {title}"),
        format!(
            "A reviewer has {did} on {title}:\n\n{}\n\n{next}Your private link shows where it stands.\n",
            quoted(words)
        ),
    )
}

pub fn sign_in(link: &str, lasts: SignedDuration) -> Letter {
    Letter::plain(
        "Your link to sign in to MCP Verdict".to_owned(),
        format!(
            "This link signs you in to rate scores. It works once, within {} minutes.\n\n\
             {link}\n\nIf you did not ask for it, you need do nothing.\n",
            lasts.as_mins()
        ),
    )
}

fn invitation(link: &str) -> String {
    format!(
        "With this private link you can read the result, reply, dispute it, ask for\n\
         more time, or have a fixed version tested. You need no account.\n\n{link}\n"
    )
}

fn quoted(text: &str) -> String {
    prose(text).lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

impl Letter {
    fn plain(subject: String, text: String) -> Self {
        Self { subject, text, report_json: None, window_days: None }
    }

    /// As it goes on the wire, or into an `.eml` file.
    pub fn format(self, id: Uuid, from: &Mailbox, to: &Address, now: Timestamp) -> Result<String> {
        let head = Message::builder()
            .from(from.clone())
            .to(to.clone().into())
            .subject(self.subject)
            .date(UNIX_EPOCH + now.as_duration().unsigned_abs())
            .message_id(Some(format!("<{id}@{}>", from.email.domain())));
        let text = SinglePart::plain(self.text);
        let message = match self.report_json {
            None => head.singlepart(text),
            Some(json) => {
                let kind = ContentType::parse("application/json").map_err(Error::internal)?;
                let report = Attachment::new("report.json".to_owned()).body(json, kind);
                head.multipart(MultiPart::mixed().singlepart(text).singlepart(report))
            }
        };
        let message = message
            .map_err(|error| Error::Invalid(format!("cannot write to that address: {error}")))?;
        String::from_utf8(message.formatted()).map_err(Error::internal)
    }
}
