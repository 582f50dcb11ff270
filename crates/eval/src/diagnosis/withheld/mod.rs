//! Something that we did not give a server, which is no fault of its own.

mod code;
mod machine;
mod settings;

use verdict_client::Reply;
use verdict_report::Obstacle;

use super::{Output, Remains};
use crate::rig::Rig;

/// In the message for a server that ran, but in some mode other than serving.
pub(crate) const DID_NOT_SERVE: &str = "did not serve";

struct Failure<'a> {
    rig: &'a Rig<'a>,
    reply: &'a Reply,
    remains: &'a Remains,
    output: &'a Output,
}

pub(super) fn find(
    rig: &Rig,
    reply: &Reply,
    remains: &Remains,
    output: &Output,
) -> Option<Obstacle> {
    if matches!(reply, Reply::Error { code: -32601, .. } | Reply::Invalid(_)) {
        return None;
    }
    let failure = Failure { rig, reply, remains, output };
    let of_the_machine = failure
        .runtime()
        .or_else(|| failure.system())
        .or_else(|| failure.mistyped())
        .or_else(|| failure.hidden_import())
        .or_else(|| failure.unfinished_install())
        .or_else(|| failure.uninstalled_dependency());
    if of_the_machine.is_some() || output.is_unloadable() {
        return of_the_machine;
    }
    failure
        .http()
        .or_else(|| failure.usage())
        .or_else(|| failure.credentials())
        .or_else(|| failure.program())
        .or_else(|| failure.network())
        .or_else(|| failure.file())
        .or_else(|| failure.settings())
        .or_else(|| failure.plain_program())
}

impl Failure<'_> {
    fn plea(&self, pattern: &regex::Regex) -> Option<String> {
        self.output.plea(|line| pattern.is_match(line))
    }
}
