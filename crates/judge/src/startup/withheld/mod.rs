//! Something that we did not give a server, which is no fault of its own.

mod code;
mod failure;
mod machine;
mod settings;

use verdict_record::{Conditions, Reply, Unanswered};
use verdict_report::Obstacle;

pub use self::code::{missing_dependency, missing_import};
use self::failure::Failure;
use super::output::Output;

/// The obstacle, and whether the server ran in some mode other than serving.
pub(super) fn find(
    conditions: &Conditions,
    stop: &Unanswered,
    output: &Output,
) -> Option<(Obstacle, bool)> {
    if matches!(stop.reply, Reply::Error { code: -32601, .. } | Reply::Invalid(_)) {
        return None;
    }
    let failure = Failure { conditions, stop, output };
    let (lacking, astray) = (|found| (found, false), |found| (found, true));
    let of_the_machine = failure
        .runtime()
        .or_else(|| failure.system())
        .or_else(|| failure.mistyped())
        .or_else(|| failure.hidden_import())
        .or_else(|| failure.unfinished_install())
        .or_else(|| failure.uninstalled_dependency());
    if of_the_machine.is_some() || output.is_unloadable() {
        return of_the_machine.map(lacking);
    }
    let of_the_user = || {
        failure
            .credentials()
            .or_else(|| failure.program())
            .or_else(|| failure.network())
            .or_else(|| failure.file())
            .or_else(|| failure.settings())
    };
    (failure.http().map(lacking))
        .or_else(|| failure.usage().map(astray))
        .or_else(|| of_the_user().map(lacking))
        .or_else(|| failure.plain_program().map(astray))
}
