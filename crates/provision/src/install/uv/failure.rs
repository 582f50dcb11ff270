//! Reads from uv's output what it could not do, and why.

use jiff::civil::Date;

use crate::install::InstallError;
use crate::install::error::says_disk_is_full;
use crate::install::host::Ran;

/// uv's account of why no set of versions will do.
pub struct Unresolved {
    pub text: String,
}

/// None for a success. Any failure but one to resolve is this machine's.
pub fn outcome(ran: &Ran) -> Result<Option<Unresolved>, InstallError> {
    if ran.ok {
        return Ok(None);
    }
    let lines = ran.stderr.lines().filter(|line| {
        !["DEBUG", "INFO", "WARN", "Using ", "warning:"].iter().any(|start| line.starts_with(start))
    });
    let text = lines.map(str::trim).collect::<Vec<_>>().join("\n");
    if says_disk_is_full(&text) {
        Err(InstallError::full_disk())
    } else if says(&text, &["401 Unauthorized", "403 Forbidden", "authentication credentials"]) {
        Err(InstallError::machine("the Python package index refused us")
            .with_hint("check the index and its key in your uv or pip settings"))
    } else if text.contains("No solution found") && !text.contains("network was disabled") {
        Ok(Some(Unresolved { text }))
    } else if says(
        &text,
        &["Failed to fetch", "Failed to download", "Request failed", "network was disabled"],
    ) {
        let cause = text.lines().rfind(|line| !line.is_empty() && !line.starts_with("hint:"));
        let cause = cause.unwrap_or_default().trim_start_matches("cause: ");
        Err(InstallError::unreachable(
            "the Python package index",
            cause.trim_start_matches("Caused by: "),
        ))
    } else {
        Err(InstallError::machine(format!("uv failed: {text}")))
    }
}

/// Reads uv's log for searches that selected nothing. Without this a dependency that has no wheel would
/// silently push whatever needs it back to some old version.
pub fn passed_over(log: &str) -> Vec<(String, String)> {
    let (mut passed, mut searching) = (Vec::<(String, String)>::new(), None);
    for line in log.lines().chain(["compatible version of"]) {
        if line.contains("Selecting: ") {
            searching = None;
        } else if let Some((_, search)) = line.split_once("compatible version of") {
            passed.extend(
                searching.take().filter(|(name, _)| passed.iter().all(|(seen, _)| seen != name)),
            );
            searching = search.trim().rsplit_once(" (").map(|(package, range)| {
                let name = package.split(['[', '{', ' ']).next().unwrap_or(package);
                let highest = range
                    .trim_end_matches(')')
                    .rsplit('|')
                    .next()
                    .unwrap_or_default()
                    .replace(' ', "");
                (name.to_owned(), if highest == "*" { String::new() } else { highest })
            });
        }
    }
    passed
}

impl Unresolved {
    pub fn is_about_python(&self) -> bool {
        let tags = ["Python ABI tag", "Python version tag", "Python implementation tag"];
        says(&self.text, &tags) || says(&self.text, &["does not satisfy Python", "requires Python"])
    }

    /// The Python versions that uv says are needed: `>=3.13`.
    pub fn python_needed(&self) -> Option<&str> {
        let (_, rest) = self.text.split_once("does not satisfy Python")?;
        rest.split(' ').next().map(|range| range.trim_end_matches([',', '.']))
    }

    pub fn lacks_package(&self) -> bool {
        let signs =
            ["not found in the package registry", "not found in the provided package locations"];
        says(&self.text, &signs)
    }

    pub fn lacks_version(&self) -> bool {
        let signs = [
            "there is no version of",
            "there are no versions of",
            " is available",
            " are available",
        ];
        self.lacks_package() || says(&self.text, &signs)
    }

    pub fn lacks_wheels(&self) -> bool {
        says(&self.text, &["no usable wheels", "no wheels with a matching"])
    }

    /// The first step of uv's reasoning.
    pub fn cause(&self) -> &str {
        let line = self
            .text
            .lines()
            .find_map(|line| Some(line.split_once("Because ")?.1))
            .unwrap_or(&self.text);
        line.split(", we can conclude").next().unwrap_or(line).trim_end_matches('.')
    }
}

fn says(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}

pub fn unknown(name: &str, range: &str, as_of: Option<Date>, why: &Unresolved) -> InstallError {
    if why.lacks_package() {
        return InstallError::input(format!(
            "the Python package index has no package named `{name}`"
        ))
        .with_hint("check its spelling; a Node package is written npm:NAME");
    }
    let day = as_of.map(|date| format!(" as of {date}")).unwrap_or_default();
    let version = if range.is_empty() { "to install" } else { range.trim_start_matches("==") };
    InstallError::input(format!("`{name}` has no version {version}{day}")).with_hint(why.cause())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(stderr: &str) -> Result<Option<Unresolved>, InstallError> {
        outcome(&Ran { ok: false, stdout: String::new(), stderr: stderr.into() })
    }

    #[test]
    fn an_outage_a_refusal_and_a_full_disk_are_the_machines() {
        for (stderr, message) in [
            (
                "error: Failed to fetch: http://a.test/b/\n  cause: Connection refused",
                "cannot fetch from the Python package index: Connection refused",
            ),
            (
                "error: Request failed after 3 retries\n  cause: timed out",
                "cannot fetch from the Python package index: timed out",
            ),
            (
                "error: No solution found\nhint: An index URL could not be queried (401 Unauthorized)",
                "the Python package index refused us",
            ),
            (
                "error: Failed to download `a`\n  cause: No space left on device (os error 28)",
                "the disk is full, so the install stopped",
            ),
        ] {
            assert!(
                matches!(failed(stderr), Err(InstallError::Machine { message: got, .. }) if got == message),
                "{stderr}"
            );
        }
    }

    #[test]
    fn a_python_that_is_too_old_is_told_from_a_conflict() {
        let text = "error: No solution found when resolving dependencies\n  cause: Because the current Python version \
                    (3.11.2) does not satisfy Python>=3.13 and a==1 depends on Python>=3.13, we can conclude that";
        let unresolved = failed(text).unwrap().unwrap();
        assert!(unresolved.is_about_python());
        assert_eq!(unresolved.python_needed(), Some(">=3.13"));
    }

    #[test]
    fn a_search_that_selects_nothing_is_noticed() {
        let log = "DEBUG Searching for a compatible version of a (*)\nDEBUG Selecting: a==2 [compatible] (a-2.whl)\n\
                   DEBUG Searching for a compatible version of b[x] (>=1, <2)\nDEBUG Searching for a compatible version of b (<=1.4)\n\
                   DEBUG Searching for a compatible version of c (*)";
        assert_eq!(
            passed_over(log),
            [("b".to_owned(), ">=1,<2".to_owned()), ("c".to_owned(), String::new())]
        );
    }
}
