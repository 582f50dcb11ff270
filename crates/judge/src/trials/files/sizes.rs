//! A file's size is the one that it has on disk.

use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, only_place};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let describes = tool.role == Role::Read && tool.words.any(data::FILE_DESCRIPTIONS);
    let arguments = bare(tool, trial.working(tool).filter(|_| describes)?);
    let place =
        only_place(&arguments).filter(|place| place.is_plain_text() || place.is_a_folder())?;
    let sizes = trial.either([137, 863], [211, 947]);
    let paths: [String; 2] = trial.words().map(|name| format!("{name}.txt"));
    trial.put(&[(&paths[0], &"a".repeat(sizes[0])), (&paths[1], &"b".repeat(sizes[1]))])?;
    let mut stated: Vec<usize> = Vec::new();
    for path in &paths {
        let reply = trial.call(tool, &place.naming(&arguments, path))?;
        stated.push(data::SIZE_IN_BYTES.captures(&reply.text)?[1].parse().ok()?);
    }
    if stated == sizes {
        return trial.right(tool, "It gave the sizes of two files that we had just written.");
    }
    // Rounded to blocks or kilobytes, both may well be the same.
    let is_rounded = stated.iter().all(|size| *size <= 1 || size % 512 == 0);
    let detail = format!("Two files have {sizes:?} bytes, and it gave their sizes as {stated:?}.");
    (!is_rounded && tool.nouns.has("file")).then(|| trial.wrong(tool, detail))?
}
