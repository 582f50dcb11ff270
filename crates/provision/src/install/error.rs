//! Why an install stopped, and whose doing that was.

use std::io;
use std::path::Path;

use verdict_report::{Obstacle, ObstacleKind, Subject};
use verdict_text::pattern;

use crate::target::TargetError;

const LONGEST_MESSAGE: usize = 400;
const LINES_OF_OUTPUT: usize = 40;

#[derive(Debug, Clone, thiserror::Error)]
pub enum InstallError {
    /// The user asked for something that is not there.
    #[error("{message}")]
    Input { message: String, hint: Option<String> },
    /// This machine, its network or the registry failed.
    #[error("{message}")]
    Machine { message: String, hint: Option<String> },
    /// The package exists and cannot be installed. The kind says whether that is its own fault.
    #[error("{}", obstacle.message)]
    Obstacle { subject: Box<Subject>, obstacle: Obstacle },
}

impl InstallError {
    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::Input { hint, .. } | Self::Machine { hint, .. } => hint.as_deref(),
            Self::Obstacle { obstacle, .. } => obstacle.hint.as_deref(),
        }
    }

    pub(crate) fn input(message: impl AsRef<str>) -> Self {
        Self::Input { message: one_line(message.as_ref()), hint: None }
    }

    pub(crate) fn machine(message: impl AsRef<str>) -> Self {
        Self::Machine { message: one_line(message.as_ref()), hint: None }
    }

    /// Its message and hint go into a report, so they are sentences.
    pub(crate) fn obstacle(
        subject: &Subject,
        kind: ObstacleKind,
        message: impl AsRef<str>,
        output: &str,
    ) -> Self {
        let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        let end: Vec<_> = lines[lines.len().saturating_sub(LINES_OF_OUTPUT)..]
            .iter()
            .map(|l| one_line(l))
            .collect();
        let output = (!end.is_empty()).then(|| end.join("\n"));
        let obstacle = Obstacle { kind, message: one_line(message.as_ref()), hint: None, output };
        Self::Obstacle { subject: Box::new(subject.clone()), obstacle }
    }

    pub(crate) fn with_hint(mut self, text: impl AsRef<str>) -> Self {
        let (Self::Input { hint, .. }
        | Self::Machine { hint, .. }
        | Self::Obstacle { obstacle: Obstacle { hint, .. }, .. }) = &mut self;
        *hint = Some(one_line(text.as_ref()));
        self
    }

    /// Adds sentences to an obstacle's message.
    pub(super) fn telling(mut self, sentences: &[String]) -> Self {
        if let Self::Obstacle { obstacle, .. } = &mut self {
            sentences.iter().for_each(|sentence| obstacle.message += &format!(" {sentence}"));
        }
        self
    }

    pub(super) fn kind(&self) -> Option<ObstacleKind> {
        match self {
            Self::Obstacle { obstacle, .. } => Some(obstacle.kind),
            _ => None,
        }
    }

    pub(super) fn full_disk() -> Self {
        const NEARLY_NOTHING: u64 = 16 << 20;
        let is_full = |folder: &Path| {
            rustix::fs::statvfs(folder)
                .is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < NEARLY_NOTHING)
        };
        let temporary = std::env::temp_dir();
        let (place, variable) = match is_full(&temporary) {
            true => (format!(" of {}", temporary.display()), "TMPDIR"),
            false => (String::new(), "MCP_VERDICT_CACHE"),
        };
        Self::machine(format!("the disk{place} is full, so the install stopped"))
            .with_hint(format!("free some space, or set {variable} to a folder on another disk"))
    }

    pub(super) fn unreachable(registry: &str, cause: &str) -> Self {
        Self::machine(format!("cannot fetch from {registry}: {cause}"))
            .with_hint("check the network, and your mirror, proxy and certificate settings")
    }

    /// For `map_err`, on work in the cache.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::full_disk(),
            _ => {
                let variable =
                    if path == std::env::temp_dir() { "TMPDIR" } else { "MCP_VERDICT_CACHE" };
                Self::machine(format!("cannot write to {}: {error}", path.display()))
                    .with_hint(format!("set {variable} to a folder that you can write to"))
            }
        }
    }
}

impl From<TargetError> for InstallError {
    fn from(error: TargetError) -> Self {
        Self::Input { message: error.to_string(), hint: error.hint().map(str::to_owned) }
    }
}

impl From<verdict_sandbox::Error> for InstallError {
    fn from(error: verdict_sandbox::Error) -> Self {
        let (message, hint) = match error {
            verdict_sandbox::Error::Unavailable { cause, fix } => {
                (format!("there is no sandbox here: {cause}"), fix)
            }
            other => (
                format!("the sandbox failed: {other}"),
                "`mcp-verdict doctor` checks this machine".to_owned(),
            ),
        };
        Self::Machine { message, hint: Some(hint) }
    }
}

pub(super) fn says_disk_is_full(output: &str) -> bool {
    ["ENOSPC", "EDQUOT", "No space left on device", "Disk quota exceeded"]
        .iter()
        .any(|sign| output.contains(sign))
}

/// One short line with no control characters. Of a URL only the host is kept, since mirrors take their
/// keys in the user name, the path and the query.
pub(super) fn one_line(text: &str) -> String {
    let url =
        pattern!(r"([a-z][a-z+]*://)(?:\S*@)??([\w.\-\[\]:]+)(?:[/?#][^\s)`]*|$|([\s)`,'\x22]))");
    let spaced: String = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let line = url.replace_all(spaced.trim_end(), "$1$2$3");
    match line.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirrors_keys_never_reach_a_message() {
        for (text, shown) in [
            ("GET https://me:key@mirror.test/simple/a failed", "GET https://mirror.test failed"),
            ("url (https://mirror.test:8443/key/npm/@s/a)", "url (https://mirror.test:8443)"),
            ("http://me@work:key@127.0.0.1:9?token=key", "http://127.0.0.1:9"),
            ("red\u{1b}[31m\nline", "red [31m line"),
        ] {
            assert_eq!(InstallError::machine(text).to_string(), shown);
        }
    }
}
