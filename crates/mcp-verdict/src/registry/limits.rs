//! A flag of `serve` for each limit that an operator sets. The defaults belong to [`Limits`].

use std::time::Duration;

use clap::builder::RangedI64ValueParser;
use clap::value_parser;
use jiff::SignedDuration;
use verdict_registry::Limits;

use crate::exit::Failure;
use crate::units::{Size, Time};

/// The registry's clock counts whole seconds.
const SHORTEST_LEASE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// The size of a form post or a JSON body
    #[arg(long, value_name = "SIZE", default_value_t = Size(Limits::DEFAULT.form_bytes))]
    max_form: Size,
    /// The size of a report from a `worker` machine
    #[arg(long, value_name = "SIZE", default_value_t = Size(Limits::DEFAULT.report_bytes))]
    max_report: Size,
    /// For one request, and for a connection that sends or reads nothing
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::DEFAULT.request_time.unsigned_abs()))]
    request_timeout: Time,
    /// Submissions an hour from one address
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.submissions_per_hour)]
    max_submissions: u32,
    /// Messages an hour from a maintainer, about one version
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.messages_per_hour, value_parser = positive())]
    max_messages: u32,
    /// Later versions that a maintainer can have tested as the fix of one
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.reruns_of_a_fix)]
    max_fix_reruns: u32,
    /// Failed sign-ins in 15 minutes from one address; one account may have five times as many
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.failed_sign_ins, value_parser = positive())]
    max_failed_sign_ins: u32,
    /// Sign-in links an hour to one builder; one address may ask for four times as many
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.links_per_hour, value_parser = positive())]
    max_sign_in_links: u32,
    /// Ratings an hour from one builder; one address may send five times as many
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.ratings_per_hour, value_parser = positive())]
    max_ratings: u32,
    /// How long an evaluation stays with a worker that has gone silent
    #[arg(long, value_name = "TIME", default_value_t = Time(Limits::DEFAULT.lease.unsigned_abs()))]
    lease: Time,
    /// Attempts at one evaluation, up to 10
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.evaluation_attempts, value_parser = value_parser!(u32).range(1..=10))]
    max_attempts: u32,
    /// Attempts at sending one message, up to 16
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.mail_attempts, value_parser = value_parser!(u32).range(1..=16))]
    max_mail_attempts: u32,
    /// New versions and reruns are queued only while fewer evaluations wait
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.scheduled_waiting, value_parser = positive())]
    max_waiting: u32,
}

fn positive() -> RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..)
}

impl LimitArgs {
    pub fn limits(&self) -> Result<Limits, Failure> {
        if self.lease.0 < SHORTEST_LEASE {
            return Err(Failure::input(format!(
                "--lease must be at least {}",
                Time(SHORTEST_LEASE)
            )));
        }
        Ok(Limits {
            form_bytes: self.max_form.0,
            report_bytes: self.max_report.0,
            request_time: signed(self.request_timeout),
            submissions_per_hour: self.max_submissions,
            messages_per_hour: self.max_messages,
            reruns_of_a_fix: self.max_fix_reruns,
            failed_sign_ins: self.max_failed_sign_ins,
            links_per_hour: self.max_sign_in_links,
            ratings_per_hour: self.max_ratings,
            lease: signed(self.lease),
            evaluation_attempts: self.max_attempts,
            mail_attempts: self.max_mail_attempts,
            scheduled_waiting: self.max_waiting,
        })
    }
}

pub fn signed(time: Time) -> SignedDuration {
    time.0.try_into().unwrap_or(SignedDuration::MAX)
}
