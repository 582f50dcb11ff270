//! A listing names every file in the folder that was named.

use verdict_text::excerpt;

use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, only_place};
use crate::trials::texts::shown;

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let is_listing =
        matches!(tool.role, Role::Read | Role::Other) && tool.words.any(data::FOLDER_LISTINGS);
    let arguments = bare(tool, trial.working(tool).filter(|_| is_listing)?);
    let place = only_place(&arguments).filter(|place| place.is_a_folder())?;
    let (folder, names): (_, [String; 4]) = (trial.word(), trial.words());
    let paths = names.each_ref().map(|name| format!("{folder}/{name}.txt"));
    trial.put(&paths.each_ref().map(|path| (path.as_str(), "A file.\n")))?;
    let reply = trial.call(tool, &place.naming(&arguments, &folder))?;
    let listed = shown(&reply.text, &names).len();
    let is_plain = tool.nouns.only(data::FOLDER_NOUNS) && arguments.as_object()?.len() == 1;
    let is_of_the_workspace = listed == 0 && reply.text.contains("sample.txt");
    if listed == names.len() {
        return trial.right(tool, "It listed every file of a folder that we had just made.");
    }
    let detail =
        format!("{folder} holds 4 files, and it listed {listed} of them: {}", excerpt(&reply.text));
    (is_plain && (listed > 0 || is_of_the_workspace)).then(|| trial.wrong(tool, detail))?
}
