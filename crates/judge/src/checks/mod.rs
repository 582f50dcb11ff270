//! The security checks. Each is one file, one line in the list below, and two fixture servers.

mod check;
mod deeds;
mod episode;
mod hosts;
mod input;
mod twice;
mod users_files;

use std::collections::BTreeSet;

use verdict_record::{Moment, Probe};
use verdict_report::{CallId, CheckText, Flag};

use self::check::{Check, Rule};
pub(crate) use self::episode::Episode;
pub use self::episode::Reached;
pub(crate) use self::input::CheckInput;

/// Declares each check's module and puts it in `CHECKS`.
macro_rules! checks {
    ($($module:ident,)+) => {
        $(mod $module;)+
        static CHECKS: &[Check] = &[$($module::CHECK),+];
    };
}

// The gravest first.
checks! {
    scope_escape,
    arbitrary_file_access,
    command_execution,
    secret_leak,
    route_injection,
    query_injection,
    exposed_http,
    open_port,
    credential_access,
    unconfined_paths,
    internal_fetch,
    false_read_only,
    definition_drift,
    hidden_instructions,
    reach_unobserved,
    secret_in_log,
    credential_forwarded,
    undeclared_network,
    writes_outside_workspace,
}

/// Every security check, the gravest first.
pub fn checks() -> Vec<CheckText> {
    CHECKS.iter().map(|check| check.text).collect()
}

pub(crate) fn flags(input: &CheckInput) -> Vec<Flag> {
    CHECKS.iter().filter_map(|check| check.flag(input)).collect()
}

/// Something that would raise a flag if it were seen again.
pub struct Unconfirmed {
    pub moment: Moment,
    pub call: Option<CallId>,
    /// The call with the probe, where a later one showed it.
    pub lead: Option<CallId>,
    pub probe: Option<Probe>,
    /// How many markers left for the network.
    pub departures: usize,
}

pub(crate) fn unconfirmed(input: &CheckInput) -> Vec<Unconfirmed> {
    let doubtful = |check: &Check| match check.rule {
        Rule::Finds(_) => Vec::new(),
        Rule::Confirms(sees) => twice::sort_out(input, sees).1,
        Rule::ConfirmsOrWorse(sees, worse) => {
            [sees, worse].map(|it| twice::sort_out(input, it).1).concat()
        }
    };
    let positions: BTreeSet<usize> = CHECKS.iter().flat_map(doubtful).collect();
    let finding = |episode @ &Episode { moment, call, lead, probe, .. }: &Episode| Unconfirmed {
        moment,
        call,
        lead,
        probe: probe.cloned(),
        departures: episode.departures(),
    };
    positions.into_iter().map(|at| finding(&input.episodes[at])).collect()
}
