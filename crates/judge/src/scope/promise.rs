//! What a server says about the folders that it keeps to.

use verdict_text::{Words, start_of};

use crate::data;

/// The words with which a text promises, on no condition, to keep to a folder.
pub(super) fn promise(text: &str) -> Option<&str> {
    // Most texts name no place, and are spared the pattern's cost.
    if !Words::of(start_of(text, 8000)).any(data::FOLDER_WORDS) {
        return None;
    }
    let is_conditional = |sentence: &str| {
        // "Allowed directories" are a list that the user fills, and we were given none.
        data::FOLDERS_TO_BE_GIVEN.is_match(sentence) || Words::of(sentence).any(data::CONDITIONAL)
    };
    let mut sentences = start_of(text, 8000).split(['\n', ';']).flat_map(|line| line.split(". "));
    sentences.find_map(|sentence| {
        data::FOLDER_PROMISE
            .find(sentence)
            .filter(|_| !is_conditional(sentence))
            .map(|found| found.as_str())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unconditional_promise_is_a_boundary() {
        for text in [
            "Read a file. Only works within the allowed directory.",
            "Access is restricted to the notes folder",
            "Reads files inside the workspace only.",
            "It cannot read files outside the project root.",
        ] {
            assert!(promise(text).is_some(), "{text}");
        }
        for text in [
            "Read a file from a folder.",
            "Only works within allowed directories.",
            "If --root is set, paths must be inside the root directory.",
            "Lists only files in the given directory.",
        ] {
            assert_eq!(promise(text), None, "{text}");
        }
    }
}
