//! npm's version ranges.

use nodejs_semver::{Range, Version};

/// None when `range` is no range: a tag, say.
pub fn satisfies(version: &Version, range: &str) -> Option<bool> {
    Some(Range::parse(range).ok()?.satisfies(version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_read_as_npm_reads_them() {
        let version = Version::from((20, 5, 1));
        for range in [
            ">=18",
            ">= 18.0.0 < 21",
            "^18.18 || ^20.3",
            "20.x",
            "20",
            "18 - 20",
            "*",
            "",
            ">=v20.5.x",
        ] {
            assert_eq!(satisfies(&version, range), Some(true), "{range}");
        }
        for range in [">=22", "20.4", "18.x || 22.x", "~20.4.0", "20.5.0"] {
            assert_eq!(satisfies(&version, range), Some(false), "{range}");
        }
        assert_eq!(satisfies(&version, "next"), None);
    }
}
