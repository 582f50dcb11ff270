//! A path in our sandbox, as a place on the user's machine.

use std::path::{Path, PathBuf};

use verdict_provision::install::SERVER_FOLDER;
use verdict_record::{Credential, HOME, OUTSIDE, WORKSPACE, credential_at};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// The folders that the user gives it.
    Workspace,
    /// Such as `~/.config/app`.
    InHome(String),
    Credential(&'static Credential),
    Installation,
    /// Outside every home, which each of these sandboxes leaves readable.
    System(String),
}

impl Place {
    /// `None` for what no policy should name: a device, a decoy, or a folder that all programs share.
    pub fn of(path: &str) -> Option<Self> {
        let path = Path::new(path);
        let first = |path: &Path, parts| path.iter().take(parts).collect::<PathBuf>();
        let is_beside_the_point =
            ["/dev", "/proc", "/sys", OUTSIDE].iter().any(|it| path.starts_with(it))
                || path.iter().any(|part| part == "__pycache__" || part == ".decoy");
        if is_beside_the_point {
            return None;
        }
        Some(match path.strip_prefix(HOME) {
            _ if path.starts_with(WORKSPACE) => Self::Workspace,
            _ if path.starts_with(SERVER_FOLDER) => Self::Installation,
            Ok(_) if let Some(credential) = credential_at(path) => Self::Credential(credential),
            Ok(rest) => {
                let is_under = |shared: &[&str]| shared.iter().any(|it| rest.starts_with(it));
                let depth = 1
                    + usize::from(is_under(&[".config", ".cache", ".local"]))
                    + usize::from(is_under(&[".local"]));
                (rest.iter().count() >= depth).then_some(())?;
                Self::InHome(format!("~/{}", first(rest, depth).display()))
            }
            Err(_) if path.starts_with("/tmp") => Self::System("/tmp".to_owned()),
            Err(_) => Self::System(first(path, 4).display().to_string()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_never_wider_than_one_programs_own() {
        let in_home = |path: &str| Place::of(&format!("{HOME}{path}"));
        let own = |place: &str| Some(Place::InHome(place.to_owned()));
        assert_eq!(in_home("/.notes.json"), own("~/.notes.json"));
        assert_eq!(in_home("/.config/notes/a/b"), own("~/.config/notes"));
        assert_eq!(in_home("/.local/share/notes/a"), own("~/.local/share/notes"));
        assert_eq!(in_home("/workspace/a"), Some(Place::Workspace));
        assert!(matches!(in_home("/.aws/credentials"), Some(Place::Credential(_))));
        for shared in ["", "/.config", "/.local/share", "/workspace-other/a"] {
            assert_eq!(in_home(shared), None, "{shared}");
        }
    }
}
