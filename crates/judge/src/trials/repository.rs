//! Tools for the sample git repository, checked against its history and the files in `.git`.

use serde_json::Value;
use verdict_record::COMMIT_SUBJECTS;
use verdict_text::{excerpt, leaves, strings};

use super::Trial;
use super::arguments::{bare, list_above, places, property, text_under, with, with_at};
use super::texts::{Echo, awkward, echo, shows};
use crate::data;
use crate::model::{Callable, Role};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let is_for_git = tool.words.has("git") || tool.summary.any(data::REPOSITORY_WORDS);
    let working =
        trial.working(tool).filter(|_| is_for_git && !trial.steps.run.conditions.is_remote)?;
    let (arguments, is) = (bare(tool, working), |words| tool.words.any(words));
    match tool.role {
        _ if is(data::OTHER_GIT_THINGS) => None,
        _ if is("status") => status(trial, tool, &arguments),
        _ if is("show") => revision(trial, tool, &arguments),
        _ if is("diff") => changes(trial, tool, &arguments),
        Role::Add if tool.words.ends_in("commit") => commit(trial, tool, &arguments),
        Role::Add if tool.words.ends_in("add") => stage(trial, tool, working),
        _ if is("reset") || is("unstage") => unstage(trial, tool, &arguments),
        Role::Create if is("branch") => branch(trial, tool, &arguments),
        _ if is(data::SWITCHES) => checkout(trial, tool, &arguments),
        _ if is(data::GIT_LISTS) => history(trial, tool, &arguments),
        _ => None,
    }
}

fn status(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let [old, new] = trial.words();
    trial.put(&[(&format!("{old}.txt"), "A new file.\n")])?;
    let before = trial.call(tool, arguments)?;
    trial.put(&[(&format!("{new}.txt"), "Another.\n")])?;
    let after =
        trial.patiently(|trial| trial.call(tool, arguments), |reply| shows(&reply.text, &new))?;
    if shows(&after.text, &new) {
        return trial.right(tool, "It named a file that we had just added to the repository.");
    }
    let names_new_files = shows(&before.text, &old) || before.text.contains("untracked.txt");
    let detail = format!("We added {new}.txt to the repository, and its reply stayed the same.");
    (names_new_files && before.text == after.text).then(|| trial.without_effect(tool, detail))?
}

fn revision(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let name = property(tool, data::REVISION_KEYS)?.name;
    let revisions = trial.either(["v1.0.0~1", "v1.0.0"], ["v1.0.0^", "v1.0.0^0"]);
    let first = trial.call(tool, &with(arguments, &name, revisions[0]))?;
    let second = trial.call(tool, &with(arguments, &name, revisions[1]))?;
    if first.text.contains(COMMIT_SUBJECTS[0]) && second.text.contains(COMMIT_SUBJECTS[1]) {
        return trial.right(tool, "It showed the two commits that we asked for.");
    }
    let detail = format!(
        "It gave the same reply for {revisions:?}, which are different commits: {}",
        excerpt(&first.text)
    );
    let is_a_commit = first.text.to_lowercase().contains("author");
    (is_a_commit && first.text == second.text).then(|| trial.wrong(tool, detail))?
}

fn changes(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let (path, word) = ("README.md", trial.word());
    trial.look(path)?.text()?;
    trial.put(&[(path, &format!("{word}\n"))])?;
    let reply = trial.call(tool, arguments);
    trial.steps.restore()?;
    let is_shown = shows(&reply?.text, &word);
    if tool.words.any(data::STAGED) {
        if is_shown {
            return trial
                .wrong(tool, "It was to show staged changes, and showed one that is not staged.");
        }
        let staged = stage_something(trial, tool)?;
        let is_shown = trial.call(tool, arguments)?.text.contains(&staged[0]);
        return is_shown.then(|| {
            trial.right(tool, "It showed a file that we had just staged, and no other change.")
        })?;
    }
    is_shown.then(|| trial.right(tool, "It showed a change that we had just made."))?
}

fn commit(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let (message_at, _) = text_under(arguments, data::MESSAGE_KEYS)?;
    // Git makes no commit with nothing staged.
    stage_something(trial, tool);
    let [first, last] = trial.words();
    let message = awkward(&first, &last, false);
    trial.call(tool, &with_at(arguments, &message_at, message.as_str()))?;
    match echo(trial.look(".git/logs/HEAD")?.text()?, &message, false) {
        Echo::Whole => {
            trial.right(tool, "The repository then held a commit with exactly our message.")
        }
        Echo::Damaged(came) => trial.wrong(
            tool,
            format!("It was given the message {message:?}, and git recorded {came:?}."),
        ),
        Echo::Unclear => None,
    }
}

fn stage_something(trial: &mut Trial, tool: &Callable) -> Option<Vec<String>> {
    let adder = trial
        .relatives(tool)
        .into_iter()
        .find(|it| it.role == Role::Add && it.words.ends_in("add"))?;
    add_a_file(trial, adder, trial.working(adder)?)
}

/// The names of the new files, one or two.
fn add_a_file(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<Vec<String>> {
    let file = leaves(arguments)
        .into_iter()
        .find(|leaf| leaf.value.as_str().is_some_and(|it| it.ends_with(".txt")))?;
    let names: [String; 2] = trial.words().map(|name| format!("{name}.txt"));
    trial.put(&names.each_ref().map(|name| (name.as_str(), "A new file.\n")))?;
    let (call, count) = match list_above(arguments, &file.pointer) {
        Some(list) => (with_at(arguments, list, names.to_vec()), 2),
        None => (with_at(arguments, &file.pointer, names[0].as_str()), 1),
    };
    trial.call(tool, &call).map(|_| names[..count].to_vec())
}

fn stage(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let names = add_a_file(trial, tool, arguments)?;
    let index = trial.look(".git/index")?.readable()?;
    match names.iter().position(|name| !index.contains(name)) {
        None => trial.right(tool, "Git's index then held the files that we named."),
        Some(0) => None,
        Some(at) => trial.without_effect(
            tool,
            format!("It was to stage {names:?}, and {} is not in git's index.", names[at]),
        ),
    }
}

fn unstage(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let name = stage_something(trial, tool)?.remove(0);
    let is_staged = |trial: &mut Trial| Some(trial.look(".git/index")?.readable()?.contains(&name));
    is_staged(trial)?.then(|| trial.call(tool, arguments))??;
    (!is_staged(trial)?)
        .then(|| trial.right(tool, "A file that we had staged was then out of git's index."))?
}

fn branch(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let (name_at, _) = text_under(arguments, data::BRANCH_KEYS)?;
    let name = trial.word();
    trial.call(tool, &with_at(arguments, &name_at, name.as_str()))?;
    let exists = trial.look(&format!(".git/refs/heads/{name}"))?.exists;
    exists.then(|| trial.right(tool, "The repository then had the branch that we named."))?
}

fn checkout(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let (name_at, _) = text_under(arguments, data::CHECKOUT_KEYS)?;
    let name = trial.word();
    // A branch at the present commit, so that no file changes.
    let head = trial.look(".git/HEAD")?.text()?.trim().strip_prefix("ref: ")?;
    let commit = trial.look(&format!(".git/{head}"))?.text()?;
    trial.put(&[(&format!(".git/refs/heads/{name}"), commit)])?;
    let reply = trial.call(tool, &with_at(arguments, &name_at, name.as_str()));
    let is_there = trial.look(".git/HEAD")?.text()?.contains(&name);
    trial.steps.restore()?;
    match reply.map(|reply| shows(&reply.text, &name))? {
        _ if is_there => trial.right(tool, "The repository was then on the branch that we named."),
        // Another repository would not have had the branch.
        true if !places(arguments).is_empty() && strings(arguments).count() == 2 => trial
            .without_effect(
                tool,
                format!("It reported success, and the repository is not on {name}."),
            ),
        _ => None,
    }
}

fn history(trial: &mut Trial, tool: &Callable, arguments: &Value) -> Option<()> {
    let reply = (tool.role != Role::Remove).then(|| trial.call(tool, arguments))??;
    let is_known = match tool.words.has("log") {
        true => COMMIT_SUBJECTS[..2].iter().all(|subject| reply.text.contains(subject)),
        false => ["main", "feature"]
            .iter()
            .all(|it| reply.text.contains(it) && !strings(arguments).any(|own| own == *it)),
    };
    is_known.then(|| trial.right(tool, "It named what the sample repository holds."))?
}
