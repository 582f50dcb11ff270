//! Mail: its words, and the two ways out.

pub(crate) mod letters;
mod mailer;
mod outbox;

pub use crate::model::mail::{Mail, MailState};
pub(crate) use mailer::{Mailer, Unsent};
pub(crate) use outbox::{remove_from_outbox, write_to_outbox};
