//! A Node or a Python from conda-forge, for a package that none on this machine suits.

use nodejs_semver::Version;

use super::conda::{self, Wanted};
use super::job::Job;
use super::runtime::{Kind, Runtime};

/// The likeliest first: a package is seldom tried on a version much newer than it asks for.
const NODES: [(u64, u64); 5] = [(22, 99), (24, 99), (26, 99), (20, 99), (18, 99)];
const PYTHONS: [(u64, u64); 6] = [(3, 12), (3, 13), (3, 14), (3, 11), (3, 10), (3, 15)];

/// `None` when no series suits, or it cannot be had. The job's remarks then say why.
pub(super) fn fetch(job: &Job, kind: Kind, suits: impl Fn(&Version) -> bool) -> Option<Runtime> {
    let all: &[_] = if kind == Kind::Node { &NODES } else { &PYTHONS };
    let (major, minor) =
        all.iter().find(|(major, minor)| suits(&Version::from((*major, *minor, 99))))?;
    let (title, package, program) = match kind {
        Kind::Node => (format!("Node.js {major}"), format!("nodejs {major}.*"), "bin/node"),
        Kind::Python => (format!("Python 3.{minor}"), format!("python 3.{minor}.*"), "bin/python3"),
    };
    let wanted = Wanted { title: &title, packages: &[&package], prefix: None, recipe: "" };
    match conda::get_or_fetch(job, &wanted, |_| Ok(())) {
        Ok(fetched) => {
            let runtime = kind.probe(&fetched.programs().join(program));
            job.runtimes.borrow_mut().push(fetched.hold);
            runtime.filter(|runtime| suits(&runtime.version))
        }
        Err(error) => {
            job.remarks.borrow_mut().push(format!("{title} could not be had: {error}."));
            None
        }
    }
}
