//! A file holds exactly the text that was written to it.

use verdict_text::excerpt;

use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, only_place, says, text_under, with_at};
use crate::trials::texts::{Echo, awkward, echo, shows};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let writes =
        (tool.role.makes() || tool.role == Role::Update) && tool.words.any(data::FILE_WRITES);
    let arguments = bare(tool, trial.working(tool).filter(|_| writes)?);
    let place = only_place(&arguments).filter(|place| place.is_plain_text())?;
    let (content, _) =
        text_under(&arguments, data::CONTENT_KEYS).filter(|it| it.0 != place.pointer)?;
    let [name, old, first, last] = trial.words();
    let (path, text) = (format!("{name}.txt"), awkward(&first, &last, true));
    trial.put(&[(
        &path,
        &format!("This older and much longer text stood here before we wrote: {old}\n"),
    )])?;
    let reply =
        trial.call(tool, &with_at(&place.naming(&arguments, &path), &content, text.as_str()))?;
    let stored =
        trial.patiently(|trial| trial.look(&path)?.text(), |stored| shows(stored, &first))?;
    let is_plain = tool.is_about_plain_files();
    let holds = format!("{path} holds {:?}", excerpt(stored));
    match echo(stored, &text, says(tool, data::NORMALISING)) {
        Echo::Whole if is_plain && tool.words.has("append") && !shows(stored, &old) => {
            trial.wrong(tool, format!("It was to append, and the text before is gone: {holds}."))
        }
        Echo::Whole => trial.right(tool, "The file then held exactly the text that we gave."),
        Echo::Damaged(_) if !says(tool, data::TAKES_PATTERNS) && reply.reading.is_success() => {
            trial.wrong(tool, format!("It was given {text:?}, and {holds}."))
        }
        _ => None,
    }
}
