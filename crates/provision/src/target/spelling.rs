//! How packages and command lines are written.

use super::error::TargetError;

/// `name[extras]==version`, as pip and uv take it.
pub fn pypi_requirement(name: &str, extras: &[String], version: Option<&str>) -> String {
    let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
    let operator = if version.is_some_and(is_pypi_pin) { "==" } else { "" };
    format!("{name}{extras}{operator}{}", version.unwrap_or_default())
}

pub fn is_pypi_pin(version: &str) -> bool {
    version.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Splits `name@version`, minding the `@` of a scope.
pub fn split_npm_spec(spec: &str) -> (&str, Option<&str>) {
    match spec.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&spec[..at], Some(&spec[at + 1..])),
        None => (spec, None),
    }
}

pub(super) fn split_line(line: &str) -> Result<Vec<String>, TargetError> {
    // In a line written for Windows, a backslash escapes nothing.
    let literal = if line.contains(":\\") { line.replace('\\', "\\\\") } else { line.to_owned() };
    shlex::split(&literal)
        .ok_or_else(|| TargetError::about(line, "has an unclosed quote", "close the quote"))
}
