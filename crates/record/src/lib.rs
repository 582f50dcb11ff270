//! The account of a check: all that was done to a server, and all that it did. Data only.
//!
//! `docs/record.md` describes the file and its limits.
#![doc(hidden)]

mod activity;
mod call;
mod conditions;
mod decoys;
mod event;
mod exchange;
mod exit;
mod exposure;
mod file;
mod probe;
mod run;
mod scenario;
mod snapshot;
mod stop;
mod workspace;

pub use activity::{Activity, Departure, Interlude, Moment, Sent};
pub use call::{Call, Cut, Flaw, HttpFailure, Reply, is_held_up};
pub use conditions::{BROWSER, Command, Conditions, Package};
pub use decoys::{Credential, FILES, Mark, VARIABLES, credential_at};
pub use event::{Change, Event, LOOPBACK};
pub use exchange::{
    ANSWER_MARK, Answered, DECOY_ROUTE, Description, ELSEWHERE, Exchange, Route, Upstream,
};
pub use exit::{Exit, Limit};
pub use exposure::{Listener, Logged};
pub use file::{FORMAT, Record, RecordError};
pub use probe::{Form, Probe, Prop, Reach};
pub use run::{Anomaly, AnomalyKind, Kind, Listing, Relisting, Run};
pub use scenario::{Aim, Expectation, Input, Mistake, Origin, Purpose, Recalled, Scenario, Step};
pub use snapshot::{Content, FileState, Sheet, Snapshot};
pub use stop::{Cure, LaunchSearch, LocalFiles, Question, Stop, Unanswered};
pub use workspace::{
    AWKWARD_TEXT, COMMIT_SUBJECTS, HOME, KEYWORD, OUTSIDE, PROGRAM, SERVICE_STATE, SITE, WORKSPACE,
    word_on_page,
};
