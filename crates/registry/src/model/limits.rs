//! The limits that an operator sets, and the fixed ones that are part of the API and its forms.

use jiff::SignedDuration;
use verdict_report::MAX_FILE_BYTES;
use verdict_report::words::count;

use crate::model::clock::days;

/// Characters in a name or a version; in a reason or a note; in a verdict, reply or dispute.
pub const NAME_CHARS: usize = 256;
pub const REASON_CHARS: usize = 2000;
pub const ESSAY_CHARS: usize = 10_000;
pub const ADDRESS_BYTES: usize = 4096;

pub const PAGE_ENTRIES: u32 = 25;
pub const MOST_PAGE_ENTRIES: u32 = 100;
pub const SEARCH_WORDS: usize = 12;
pub const LOOKUP_PURLS: usize = 500;
pub const FEED_ITEMS: usize = 100;

pub const SYNC_EVERY: SignedDuration = SignedDuration::from_hours(1);
pub const WATCH_EVERY: SignedDuration = SignedDuration::from_hours(6);
pub const FIRST_RERUN_PAUSE: SignedDuration = days(1);
pub const LONGEST_RERUN_PAUSE: SignedDuration = days(28);
pub const STALE_AFTER: SignedDuration = days(60);

pub const SHORTEST_PASSWORD: usize = 12;
pub const SESSION: SignedDuration = SignedDuration::from_hours(12);
pub const SIGN_IN_PERIOD: SignedDuration = SignedDuration::from_mins(15);

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub form_bytes: u64,
    /// What a worker on another machine hands in.
    pub report_bytes: u64,
    pub request_time: SignedDuration,
    /// From one network.
    pub submissions_per_hour: u32,
    /// From one maintainer, about one version.
    pub messages_per_hour: u32,
    pub reruns_of_a_fix: u32,
    /// From one network, in a `SIGN_IN_PERIOD`.
    pub failed_sign_ins: u32,
    /// For one builder's mailbox.
    pub links_per_hour: u32,
    pub ratings_per_hour: u32,
    /// How long an evaluation stays with a worker that has gone silent.
    pub lease: SignedDuration,
    /// At most 10 and 16, since the pauses between attempts multiply.
    pub evaluation_attempts: u32,
    pub mail_attempts: u32,
    /// New versions and reruns join the queue only while fewer evaluations than this are waiting.
    pub scheduled_waiting: u32,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        // A character takes up to 12 bytes in a form, so this has room for the longest text.
        form_bytes: 256 << 10,
        report_bytes: MAX_FILE_BYTES,
        request_time: SignedDuration::from_secs(30),
        submissions_per_hour: 10,
        messages_per_hour: 20,
        reruns_of_a_fix: 5,
        failed_sign_ins: 10,
        links_per_hour: 5,
        ratings_per_hour: 60,
        lease: SignedDuration::from_secs(15),
        evaluation_attempts: 5,
        mail_attempts: 10,
        scheduled_waiting: 200,
    };

    /// Higher, so that one network cannot lock a reviewer out.
    pub(crate) fn failed_sign_ins_to_an_account(&self) -> u32 {
        self.failed_sign_ins.saturating_mul(5)
    }

    /// These two are higher, since several builders may share a network.
    pub(crate) fn links_per_network(&self) -> u32 {
        self.links_per_hour.saturating_mul(4)
    }

    pub(crate) fn ratings_per_network(&self) -> u32 {
        self.ratings_per_hour.saturating_mul(5)
    }
}

/// Why something was given up.
pub(crate) fn out_of_attempts(most: u32, cause: &str) -> String {
    format!("the limit of {} is reached; in the last, {cause}", count(most as usize, "attempt"))
}
