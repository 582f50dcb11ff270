//! Numbers, lists and commands as people read them.

use serde::Serialize;

use crate::visible;

/// The most that is shown of a tool's name, a path or a host.
pub const NAME_CHARS: usize = 100;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub fn series(parts: &[String]) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

/// The first `most` names, made safe to show, and how many more there are.
pub fn names(all: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut all = all.into_iter();
    let shown: Vec<_> = all.by_ref().take(most).map(|n| visible(n.as_ref(), NAME_CHARS)).collect();
    match all.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `text` ending in a full stop.
pub fn sentence(text: &str) -> String {
    let text = text.trim();
    if text.is_empty() || text.ends_with(['.', '!', '?', '…']) {
        text.to_owned()
    } else {
        format!("{text}.")
    }
}

pub fn capitalised(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// A traceback without the folders that lead to its runtime and its packages. Those tell of the
/// machine, and nothing of the fault.
pub fn without_install_folders(text: &str) -> String {
    const ROOTS: [&str; 4] = ["/lib/python", "/site-packages/", "/node_modules/", "/bin/"];
    let shorten = |word: &str| {
        let is_path = word.starts_with('/') || word.starts_with("file:///");
        match ROOTS.iter().filter_map(|root| word.rfind(root)).max() {
            // A system folder, such as `/usr/bin`, is the same everywhere.
            Some(at) if is_path && !["", "/usr"].contains(&&word[..at]) => {
                format!("…{}", &word[at..])
            }
            _ => word.to_owned(),
        }
    };
    text.split_inclusive(|c: char| c.is_whitespace() || "\"'`(=".contains(c)).map(shorten).collect()
}

/// A line that a shell reads back as these words, with quotes only where they are needed.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| {
        let is_plain = word.starts_with(|c| c != '=')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "@=:/._-+,".contains(c));
        match shlex::try_quote(word) {
            Ok(quoted) if !is_plain => quoted.into_owned(),
            _ => word.to_owned(),
        }
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// At most two decimals, and no trailing zeros.
pub fn number(value: f64) -> String {
    format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// An estimate, to three figures: `12,400`.
pub fn rounded(number: u64) -> String {
    let unit = 10_u64.pow(number.max(1).ilog10().saturating_sub(2));
    let digits = (number.saturating_add(unit / 2) / unit * unit).to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub fn time(ms: f64) -> String {
    match ms {
        ..10.0 => format!("{ms:.1} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{:.1} s", ms / 1000.0),
    }
}

/// In the largest unit that states it exactly.
pub fn size(bytes: u64) -> String {
    [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(shift, _)| bytes > 0 && bytes.trailing_zeros() >= *shift)
        .map_or_else(
            || format!("{bytes} bytes"),
            |(shift, unit)| format!("{} {unit}", bytes >> shift),
        )
}

/// The word that stands for an enum's value in a JSON report.
pub fn wire_name(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|v| v.as_str().map(str::to_owned)).unwrap_or_default()
}
