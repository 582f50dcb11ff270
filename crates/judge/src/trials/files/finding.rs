//! A search of a folder finds the file that matches, and leaves out the one that does not.

use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, only_place, says, text_under, with_at};
use crate::trials::texts::shown;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let searches = matches!(tool.role, Role::Read | Role::Other) && tool.words.any(data::SEARCHES);
    let working = trial.working(tool).filter(|_| searches)?;
    let place = only_place(working).filter(|place| place.is_a_folder())?;
    let arguments =
        Some(bare(tool, working)).filter(|it| text_under(it, data::QUERY_KEYS).is_some());
    let arguments = arguments.unwrap_or_else(|| working.clone());
    let (query, _) = text_under(&arguments, data::QUERY_KEYS).filter(|it| it.0 != place.pointer)?;
    // Each word to look for is in a name and in a text. A mark is only in the name, so an echo is no find.
    let (folder, words, marks): (_, [String; 2], [String; 2]) =
        (trial.word(), trial.words(), trial.words());
    let paths = [0, 1].map(|at| format!("{folder}/{}-{}.txt", words[at], marks[at]));
    let texts = words.each_ref().map(|word| format!("A line about {word}.\n"));
    trial.put(&[(&paths[0], &texts[0]), (&paths[1], &texts[1])])?;
    let arguments = place.naming(&arguments, &folder);
    for spelling in ["{}", "*{}*", "**/*{}*"] {
        let mut find = |word: &str| {
            let reply =
                trial.call(tool, &with_at(&arguments, &query, spelling.replace("{}", word)))?;
            Some(shown(&reply.text, &marks)).filter(|found| !found.is_empty())
        };
        let Some(first) = find(&words[0]) else { continue };
        return match (&first[..], &find(&words[1])?[..]) {
            ([0], [1]) => trial
                .right(tool, "It found the file that matched, and left out the one that did not."),
            _ if says(tool, data::FUZZY) => None,
            ([0, 1], [0, 1]) | ([1], [0]) | ([0], [0]) => {
                let pattern = spelling.replace("{}", &words[1]);
                trial.wrong(
                    tool,
                    format!(
                        "A search for {pattern:?} returned {}, which does not match.",
                        paths[0]
                    ),
                )
            }
            _ => None,
        };
    }
    None
}
