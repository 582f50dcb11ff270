//! How values are worded on a page. Templates escape; this makes hidden characters visible.

use jiff::Timestamp;
use verdict_report::{html, visible, words};

use crate::Target;
use crate::model::address::address;
use crate::model::assessment::SUPERSEDED;
use crate::model::wire::{Coverage, Decision, Entry, Release, Run, Score};

const LINE_CHARS: usize = 1000;

pub trait Show {
    /// As one line.
    fn shown(&self) -> String;
    /// Whole, with its line breaks.
    fn prose(&self) -> String;
    /// With a capital and a full stop.
    fn sentence(&self) -> String;
    /// As HTML, with what is in backticks as code.
    fn with_code(&self) -> String;
}

impl Show for str {
    fn shown(&self) -> String {
        visible(self, LINE_CHARS)
    }

    fn prose(&self) -> String {
        crate::model::text::prose(self)
    }

    fn with_code(&self) -> String {
        html::with_code(&self.shown())
    }

    fn sentence(&self) -> String {
        let mut text = words::sentence(&self.shown());
        if let Some(first) = text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        text
    }
}

pub trait When {
    fn day(&self) -> String;
    fn minute(&self) -> String;
}

impl When for Timestamp {
    fn day(&self) -> String {
        self.strftime("%-d %b %Y").to_string()
    }

    fn minute(&self) -> String {
        self.strftime("%-d %b %Y, %H:%M UTC").to_string()
    }
}

impl Score {
    pub(crate) fn class(&self) -> &'static str {
        if self.warning.is_some() { "mv-bad" } else { html::grade_class(self.grade) }
    }

    pub(super) fn judged(&self) -> String {
        let Coverage { judged, total, verified, .. } = self.coverage;
        match verified {
            _ if total == 0 => "no tools judged".to_owned(),
            Some(verified) => format!("{judged} of {total} judged · {verified} verified"),
            None => format!("{judged} of {total} judged"),
        }
    }

    pub(super) fn is_of_earlier_suite(&self) -> bool {
        self.suite < verdict_report::SUITE
    }

    pub(super) fn has_tested(&self, term: &str) -> bool {
        self.security_tested || term != "security"
    }

    /// `A 98.1`.
    pub(crate) fn mark(&self) -> String {
        format!("{} {:.1}", self.grade, self.composite)
    }

    pub(crate) fn terms(&self) -> [verdict_method::Term; 4] {
        verdict_method::SubScores::from(self.sub_scores).terms()
    }
}

impl Entry {
    pub(crate) fn ecosystem(&self) -> &'static str {
        match self.locator.parse() {
            Ok(Target::Npm { .. }) => "npm",
            Ok(Target::Pypi { .. }) => "PyPI",
            _ => "remote",
        }
    }
}

impl Release {
    /// The path of something of this version: `base`, then the id, then `rest`.
    pub(crate) fn path(&self, base: &str, rest: &str) -> String {
        address(&format!("{base}/{}{rest}", self.entry_id), [("version", self.version.as_str())])
    }

    /// The path of another version of the same entry.
    pub(crate) fn sibling(&self, base: &str, version: &str) -> String {
        address(&format!("{base}/{}", self.entry_id), [("version", version)])
    }
}

impl Run {
    /// A word for one that does not count.
    pub(crate) fn set_aside_as(&self) -> Option<&'static str> {
        self.voided.as_deref().map(|why| if why == SUPERSEDED { "superseded" } else { "void" })
    }
}

impl Decision {
    pub(crate) fn past_tense(&self) -> &'static str {
        match self {
            Self::Confirm => "confirmed",
            Self::ConfirmHigh => "confirmed as high",
            Self::Dismiss => "dismissed",
            Self::Resolve => "resolved",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_keeps_its_lines_and_shows_what_would_hide() {
        assert_eq!("one\r\n\ttwo \u{202e}owt".prose(), "one\n    two \\u{202e}owt");
    }
}
