//! What the name of a variable or a flag tells.

use crate::pattern;
use crate::words::{Words, listed};

pub fn names_a_secret(name: &str) -> bool {
    let words = Words::of(name);
    words.any("key apikey token secret password pgpassword passphrase passwd pass pwd credential auth authorization pat cookie dsn")
        && !words.ends_in("file path dir url type mode limit count timeout")
        && !words.iter().next().is_some_and(|first| listed("no max min", first))
}

/// False for a variable that steers the runtime, and not the server.
pub fn may_set(name: &str) -> bool {
    pattern!(r"^[A-Za-z_][A-Za-z0-9_]{0,80}$").is_match(name)
        && !pattern!(r"(?i-u)^(?:path|home|user|shell|tmpdir|display|virtual_env|(?:ld|uv|npm|xdg|ssl)_\w*|node_\w*|python[a-z]*|\w*_proxy)$")
            .is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_a_secret_under_its_other_names() {
        assert!(["PGPASSWORD", "GPG_PASSPHRASE", "--passphrase"].into_iter().all(names_a_secret));
        assert!(!["PGPASSFILE", "PASSPHRASE_FILE"].into_iter().any(names_a_secret));
    }
}
