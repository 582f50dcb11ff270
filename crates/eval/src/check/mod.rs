//! The whole of a check: install, evaluate as often as asked, and report.

mod as_asked;
mod control;
mod examples;
mod first;
mod flags;
mod late_tools;
mod profiled;

use verdict_provision::secrets::{scrubbed, scrubbed_record};
use verdict_record::Record;
use verdict_report::Report;

use self::as_asked::{Checked, Keep, check_as_asked};
use crate::error::Error;
use crate::progress::{Progress, Reporter};
use crate::request::Request;

pub fn check(request: &Request, progress: &(dyn Fn(Progress) + Sync)) -> Result<Report, Error> {
    Ok(checked(request, Keep::Report, progress)?.0)
}

/// As `check`, with the record that the report is derived from. Neither holds a secret.
pub fn check_and_record(
    request: &Request,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(Report, Record), Error> {
    checked(request, Keep::Record, progress)
}

fn checked(request: &Request, keep: Keep, progress: Reporter) -> Result<(Report, Record), Error> {
    let Checked { record, evaluations, user } = match &request.profile {
        Some(profile) => profiled::check(profile, request, keep, progress)?,
        None => check_as_asked(request, keep, progress)?,
    };
    let Record { subject, setup, created_at, .. } = &record;
    let report = Report::new(subject.clone(), setup.clone(), evaluations, *created_at);
    Ok((scrubbed(report, &user), scrubbed_record(record, &user)))
}
