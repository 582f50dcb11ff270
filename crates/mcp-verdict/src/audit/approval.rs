//! `audit --approved` and `--write-approvals`.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use verdict_eval::audit::{Approvals, Audit, Server};
use verdict_report::ReadProblem;
use verdict_report::words::count;

use crate::destination::{Destination, keep_apart};
use crate::exit::Failure;
use crate::output::{self, Label};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Exit with 1 if a server is not in this approvals file, or has changed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["list", "write_approvals"])]
    approved: Option<PathBuf>,
    /// Record each server as approved in this file, keeping the reasons that it holds
    #[arg(long, value_name = "FILE", conflicts_with = "list")]
    write_approvals: Option<PathBuf>,
}

/// The files, opened before any server runs.
pub struct Approval {
    demanded: Option<Approvals>,
    earlier: Option<Approvals>,
    destination: Option<Destination>,
}

impl Approval {
    pub fn open(args: &Args, configs: &[PathBuf]) -> Result<Self, Failure> {
        let demanded = args.approved.as_deref().map(Approvals::read).transpose();
        let demanded = demanded.map_err(|error| match error.problem {
            ReadProblem::Io(_) | ReadProblem::Empty => {
                Failure::input(error).with_hint("--write-approvals FILE writes one")
            }
            _ => Failure::input(error),
        })?;
        let path = args.write_approvals.as_deref();
        let configs: Vec<_> = configs.iter().map(|it| ("a configuration", Some(&**it))).collect();
        keep_apart(&[("--write-approvals", path)], &configs)?;
        let earlier = match path.filter(|path| path.is_file()).map(Approvals::read).transpose() {
            Err(error) if matches!(error.problem, ReadProblem::Empty) => None,
            read => read.map_err(|error| {
                Failure::input(error).with_hint("mend or delete it; it was left as it is")
            })?,
        };
        Ok(Self { demanded, earlier, destination: path.map(Destination::prepare).transpose()? })
    }

    pub fn is_demanded(&self) -> bool {
        self.demanded.is_some()
    }

    /// The seed that an approval is made and checked with.
    pub fn seed(&self) -> Option<u64> {
        let stored = self.demanded.as_ref().or(self.earlier.as_ref()).map(Approvals::seed);
        stored.or(self.destination.as_ref().map(|_| 1))
    }

    pub fn objections(&self, server: &Server) -> Vec<String> {
        self.demanded.as_ref().map(|it| it.objections(server, today())).unwrap_or_default()
    }

    pub fn write(self, audit: &Audit, seed: Option<u64>) -> Result<(), Failure> {
        let Some((destination, seed)) = self.destination.zip(seed) else { return Ok(()) };
        if !audit.unreadable.is_empty() {
            return Err(Failure::input(
                "no approvals were written, since a file could not be read",
            ));
        }
        let approvals = Approvals::of(audit, self.earlier.as_ref(), seed, today());
        destination.write(&approvals.to_toml())?;
        if let open @ 1.. = approvals.without_reason() {
            let message = format!(
                "the approvals accept {} with no reason; give each one, or delete it",
                count(open, "finding")
            );
            output::tell(Label::Warning, &message);
        }
        Ok(())
    }
}

fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}
