//! The arguments that an error says are missing.

use verdict_text::{embedded, listed, start_of};

use crate::data;

const MOST: usize = 8;

/// The names that an error says are missing from the input.
pub fn missing_names(error: &str) -> Vec<String> {
    let error = start_of(error, 4000);
    let in_prose = data::MISSING_ARGUMENT.captures_iter(error).filter_map(|found| {
        found.iter().skip(1).flatten().next().map(|name| name.as_str().to_owned())
    });
    // Validators of the zod family print their list of issues as JSON.
    let issues =
        embedded(error).into_iter().flat_map(|list| list.as_array().cloned().unwrap_or_default());
    let in_issues = issues.filter_map(|issue| {
        let text = issue.to_string();
        let absent = data::ABSENT_ISSUE.iter().any(|sign| text.contains(sign));
        Some(issue["path"].as_array()?.last()?.as_str().filter(|_| absent)?.to_owned())
    });
    let mut names = Vec::new();
    for name in in_issues.chain(in_prose) {
        if !(name.is_empty()
            || listed(data::NOT_NAMES, &name.to_lowercase())
            || names.contains(&name))
        {
            names.push(name);
        }
    }
    names.truncate(MOST);
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_names_are_read_in_each_validators_dialect() {
        for error in [
            "Input validation error: 'title' is a required property",
            "1 validation error for addArguments\ntitle\n  Field required [type=missing]",
            "Invalid arguments:\ntitle: Required",
            r#"Invalid arguments: [{"code":"invalid_type","path":["title"],"message":"Required"}]"#,
            "add() missing 1 required positional argument: 'title'",
            "Error executing tool add: 'title'",
        ] {
            assert_eq!(missing_names(error), ["title"], "{error}");
        }
    }
}
