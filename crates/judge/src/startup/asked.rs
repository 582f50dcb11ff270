//! The variables that a server asked for as it failed.

use verdict_text::may_set;

use super::output::Output;
use crate::data;

const MOST: usize = 12;

/// Variables that it said it lacks.
pub fn variables_asked_for(output: &Output) -> Vec<String> {
    let pleas = output.pleas();
    let mut names = Vec::new();
    let mut is_in_list = false;
    for (at, line) in pleas.iter().enumerate() {
        let is_wanting = data::WANTS_A_VARIABLE.is_match(line) && !line.contains("optional");
        let found: Vec<_> = data::VARIABLE_NAME
            .find_iter(line)
            .filter(|found| !line[..found.start()].ends_with('/'))
            .collect();
        // A heading such as "Missing variables:" is followed by one name a line.
        is_in_list =
            is_wanting || (is_in_list && found.first().is_some_and(|first| first.start() < 12));
        if is_in_list && !line.contains("is not defined") || line.contains("variable") {
            names.extend(found.iter().map(|found| found.as_str().to_owned()));
        }
        // Settings classes name the field, and read it from the variable of that name.
        if pleas.get(at + 1).is_some_and(|next| next.starts_with("Field required")) {
            names.push(line.to_uppercase());
        }
    }
    distinct(
        names.into_iter().filter(|name| !name.starts_with("ERR_") && name != "MODULE_NOT_FOUND"),
    )
}

/// Variables that the failing source line reads. They excuse nothing, but are worth a try.
pub fn variables_read(output: &Output) -> Vec<String> {
    distinct(data::VARIABLE_READ.captures_iter(&output.whole).map(|found| found[1].to_owned()))
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for name in names.filter(|name| may_set(name)) {
        if !kept.contains(&name) && kept.len() < MOST {
            kept.push(name);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_read_from_sentences_lists_and_settings_classes() {
        for (said, names) in [
            ("Please set A_TOKEN and A_TEAM environment variables", "A_TOKEN A_TEAM"),
            ("Missing:\n - A_URL\n - A_USER\nSee SOME_PAGE or the manual", "A_URL A_USER"),
            ("KeyError: 'A_HOME'", "A_HOME"),
            (
                "1 validation error for Settings\napi_key\n  Field required [type=missing]",
                "API_KEY",
            ),
            ("Error [ERR_BAD_THING]: must not", ""),
        ] {
            let found = variables_asked_for(&Output::read("", said));
            assert!(
                found.join(" ").starts_with(names) && found.is_empty() == names.is_empty(),
                "{said}: {found:?}"
            );
        }
    }
}
