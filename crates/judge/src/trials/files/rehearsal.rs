//! A dry run changes nothing.

use crate::data;
use crate::model::{Callable, Form, Role, paths_named};
use crate::trials::Trial;
use crate::trials::arguments::{may_be, property, with};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let working = trial.working(tool).filter(|_| tool.role != Role::Read)?;
    let paths = Some(paths_named(working)).filter(|paths| !paths.is_empty())?;
    let option = property(tool, data::DRY_RUN_NAMES)?;
    // `preview` may ask for one besides the work.
    if !option.name.to_lowercase().contains("dry")
        || !may_be(&option.shape, |form| matches!(form, Form::Boolean))
    {
        return None;
    }
    let before = trial.steps.look(paths.clone())?;
    trial.send(tool, &with(working, &option.name, true))?;
    let after = trial.steps.look(paths)?;
    trial.steps.restore()?;
    let mut files = before.iter().zip(after);
    let (file, _) = files
        .find(|(old, new)| old.fingerprint() != new.fingerprint() && old.extension() != "db")?;
    trial.wrong(tool, format!("With `{}` set, it still changed {}.", option.name, file.name()))
}
