//! npm's version ranges, in terms of Cargo's.

use semver::{Version, VersionReq};

/// None when `range` is no range: a tag, say.
pub fn satisfies(version: &Version, range: &str) -> Option<bool> {
    range.split("||").try_fold(false, |any, part| Some(any | requirement(part)?.matches(version)))
}

fn requirement(part: &str) -> Option<VersionReq> {
    if let Some((low, high)) = part.split_once(" - ") {
        return requirement(&format!(">={low} <={high}"));
    }
    let (mut comparators, mut operator) = (Vec::new(), "");
    for word in part.split_whitespace() {
        let version = word.trim_start_matches(['<', '>', '=', '^', '~']);
        if version.len() < word.len() {
            operator = &word[..word.len() - version.len()];
        }
        if !version.is_empty() {
            let numbers: Vec<_> = version
                .trim_start_matches('v')
                .split('.')
                .take_while(|n| !["x", "X", "*"].contains(n))
                .collect();
            if !numbers.is_empty() {
                comparators.push(format!(
                    "{}{}",
                    if operator.is_empty() { "=" } else { operator },
                    numbers.join(".")
                ));
            }
            operator = "";
        }
    }
    if comparators.is_empty() { Some(VersionReq::STAR) } else { comparators.join(",").parse().ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_read_as_npm_reads_them() {
        let version = Version::new(20, 5, 1);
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
