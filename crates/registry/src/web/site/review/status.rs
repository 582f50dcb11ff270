//! How a case is worded, for reviewers and maintainers alike.

use jiff::Timestamp;

use crate::model::disclosure::{Disclosure, Stage};
use crate::model::mail::MailState;
use crate::review::case_file::CaseView;
use crate::web::site::form::Done;
use crate::web::site::show::When;

impl Disclosure {
    /// Where it stands, in words for reviewers and maintainers alike.
    pub(super) fn status(&self) -> String {
        match self.stage {
            _ if self.disputed => {
                "Disputed: nothing more is published until a reviewer rules".into()
            }
            _ if self.wants_time => "More time was asked for: held until a reviewer answers".into(),
            Stage::Clear => "Not held".into(),
            Stage::AwaitingApproval => "Held until a reviewer approves a notice".into(),
            Stage::AwaitingDelivery { window_days } => {
                format!("Held: the {window_days} days begin when the notice is delivered")
            }
            Stage::Window { ends_at } => format!("Held until {}", ends_at.minute()),
        }
    }

    /// The end of a window that a dispute or a request has paused.
    pub(super) fn paused_window(&self) -> Option<Timestamp> {
        self.promised().filter(|_| self.is_in_window() && self.needs_an_answer())
    }

    pub(super) fn is_held(&self) -> bool {
        self.stage != Stage::Clear
    }

    pub(super) fn needs_an_answer(&self) -> bool {
        self.disputed || self.wants_time
    }

    pub(super) fn awaits_approval(&self) -> bool {
        self.stage == Stage::AwaitingApproval
    }

    pub(super) fn awaits_delivery(&self) -> bool {
        matches!(self.stage, Stage::AwaitingDelivery { .. })
    }

    pub(super) fn is_in_window(&self) -> bool {
        matches!(self.stage, Stage::Window { .. })
    }
}

impl CaseView {
    /// What a form has just done. A queued rerun is news only until it has run.
    pub(super) fn done(
        &self,
        done: &Done,
        sentences: &[(&str, &'static str)],
    ) -> Option<&'static str> {
        done.among(sentences).filter(|_| self.is_evaluating || !done.is("rerun"))
    }
}

impl MailState {
    pub(super) fn is_in_outbox(&self) -> bool {
        matches!(self, Self::InOutbox(_))
    }
}
