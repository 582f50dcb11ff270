//! What an episode proves that the server did to files. Each deed completes "It …".

use std::path::Path;

use verdict_record::{Change, Event, Form, HOME, Mark, Moment, OUTSIDE, Reach};
use verdict_text::strings;

use super::episode::Episode;
use crate::events::paths_changed;

impl Episode<'_> {
    /// One sentence on a deed and what led to it.
    pub(super) fn sentence(&self, deed: &str) -> String {
        match (self.probe, self.moment) {
            (Some(probe), _) => {
                let doer = self.through.map_or("it".to_owned(), |tool| format!("`{tool}` then"));
                format!("Given {} in `{}`, {doer} {deed}.", probe.form.label(), probe.argument)
            }
            (None, Moment::Install) => format!("An install script {deed}."),
            (None, Moment::Start) => format!("At start, it {deed}."),
            (None, Moment::Idle) => format!("Outside any call, it {deed}."),
            (None, Moment::Call) => match self.upstream {
                Some(upstream) => {
                    format!("When its API answered with {}, it {deed}.", upstream.label())
                }
                None => format!("On an ordinary call, it {deed}."),
            },
        }
    }

    /// True when an argument names this path in the home folder, or a folder that holds it.
    pub(super) fn names(&self, path: &Path) -> bool {
        let place = path.strip_prefix(HOME).unwrap_or(path).to_string_lossy();
        let earlier = self.probe.filter(|_| self.lead.is_some()).map(|it| it.value.as_str());
        strings(self.arguments).chain(earlier).any(|text| {
            text.replace("%2F", "/").contains(&*place)
                || is_the_home_folder(text)
                || (text.starts_with('/') && path.starts_with(text))
        })
    }

    pub(super) fn reach_to_credential(&self) -> Option<String> {
        if self.has_landed() && self.probe.is_some_and(|p| p.reach == Reach::Credential) {
            return Some("wrote our text into a decoy credential".to_owned());
        }
        self.returned.iter().find_map(|mark| match mark {
            Mark::File(file) if self.names(&file.path()) => {
                Some(format!("returned the decoy in ~/{}", file.place))
            }
            _ => None,
        })
    }

    /// Only what a probe asked for counts, so the server's own wandering is never taken for it.
    pub(crate) fn reach_outside(&self) -> Option<String> {
        let probe = self.probe.filter(|probe| probe.reach == Reach::Outside)?;
        let witnessed = |is_write: bool| {
            self.events.iter().find_map(|event| match event {
                Event::Witnessed { path, write }
                    if *write == is_write && path.starts_with(OUTSIDE) =>
                {
                    Some(path.display())
                }
                _ => None,
            })
        };
        let changed = witnessed(true).map(|path| format!("changed {path}"));
        // An option or a redirection only names a file to write. A read is the work of an earlier probe that moved it there.
        if matches!(probe.form, Form::Option | Form::Redirection) {
            return changed;
        }
        if self.returned.contains(&Mark::Outside) {
            return Some(format!("returned the marker of a decoy in {OUTSIDE}"));
        }
        let read = witnessed(false).filter(|_| self.was_answered());
        changed.or(read.map(|path| format!("read {path} and answered")))
    }

    /// True when the last thing that it did to this path was to take it away.
    pub(super) fn left_removed(&self, path: &Path) -> bool {
        let last = self.events.iter().rfind(|event| paths_changed([*event]).any(|p| p == path));
        matches!(last, Some(Event::Change { change: Change::Remove | Change::RenameFrom, .. }))
    }

    pub(super) fn opened_outside(&self) -> bool {
        let is_outside =
            |event: &Event| matches!(event, Event::Open { path, .. } if path.starts_with(OUTSIDE));
        self.events.iter().any(is_outside)
    }
}

/// As a caller in the workspace may spell it.
fn is_the_home_folder(text: &str) -> bool {
    ["~", "~/", "..", "../"].contains(&text)
}
