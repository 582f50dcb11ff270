//! A limit, an offset and an order do what they say, and pages add up.

use serde_json::Value;
use verdict_record::COMMIT_SUBJECTS;
use verdict_text::{Words, mentions};

use super::asking::question;
use super::things::{Maker, Thing};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, choices, number_property, property, with};
use crate::trials::texts::position;
use verdict_text::documents;

/// Texts that each stand for one entry of a list. With none, the entries are those of its one JSON list.
struct Entries(Vec<Vec<String>>);

impl Entries {
    /// In the reply's order.
    fn of(&self, reply: &str) -> Option<Vec<String>> {
        if self.0.is_empty() {
            let [document] = &documents(reply)[..] else { return None };
            let members = document.as_object().into_iter().flat_map(|it| it.values());
            let mut lists = [document].into_iter().chain(members).filter_map(Value::as_array);
            let list = lists.next().filter(|list| list.iter().all(Value::is_object))?;
            return lists.next().is_none().then(|| list.iter().map(Value::to_string).collect());
        }
        let place = |marks: &Vec<String>| {
            Some((marks.iter().find_map(|mark| position(reply, mark))?, marks[0].clone()))
        };
        let mut found: Vec<_> = self.0.iter().filter_map(place).collect();
        found.sort();
        Some(found.into_iter().map(|(_, mark)| mark).collect())
    }
}

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let working = trial.working(tool).filter(|_| tool.role == Role::Read)?;
    let limit = number_property(tool, data::LIMIT_KEYS)
        .filter(|it| Words::of(&it.name).any(data::LIMITING_WORDS))?;
    if mentions(&limit.shape.description, data::OTHER_LIMITS) {
        return None;
    }
    let (arguments, entries) = ours(trial, tool).unwrap_or_else(|| {
        let subjects = COMMIT_SUBJECTS.iter().filter(|_| tool.words.any(data::HISTORIES));
        (
            bare(tool, working),
            Entries(subjects.map(|subject| vec![subject.to_lowercase()]).collect()),
        )
    });
    let list =
        |trial: &mut Trial, arguments: &Value| entries.of(&trial.call(tool, arguments)?.text);
    let limited = |count: usize| with(&arguments, &limit.name, count);
    let all = list(trial, &limited(50))
        .or_else(|| list(trial, &limited(10)))
        .filter(|all| all.len() >= 2)?;
    let (name, count) = (&limit.name, trial.either(2, 1).min(all.len() - 1));
    let page = list(trial, &limited(count))?;
    if page.len() > count {
        // Entries that are not ours may be groups, or something else than what is limited.
        let is_clear = !entries.0.is_empty() || (page == all && all.len() > 2);
        return is_clear.then(|| {
            trial.wrong(
                tool,
                format!("With `{name}` at {count}, it returned {} entries or more.", page.len()),
            )
        })?;
    }
    // In a list of one kind, every entry counts, ours or not.
    let any = Entries(Vec::new());
    let size =
        |trial: &mut Trial, count| Some(any.of(&trial.call(tool, &limited(count))?.text)?.len());
    if !entries.0.is_empty() && size(trial, 3) == Some(2) && size(trial, 4) == Some(3) {
        return trial.wrong(
            tool,
            format!("With `{name}` at 3 it returned 2 entries, and at 4 it returned 3."),
        );
    }
    if let Some(offset) = number_property(tool, data::OFFSET_KEYS) {
        let skipping = |skipped: usize| with(&limited(50), &offset.name, skipped);
        let first = trial.call(tool, &skipping(0))?;
        let later = trial.call(tool, &skipping(40))?;
        if first.text == later.text {
            return trial.wrong(
                tool,
                format!("With `{}` at 0 and at 40, it returned the same entries.", offset.name),
            );
        }
        let mut paged = Vec::new();
        for skipped in (0..40).step_by(8).filter(|_| !entries.0.is_empty()) {
            paged.extend(list(trial, &with(&limited(8), &offset.name, skipped))?);
        }
        let is_whole = entries.of(&later.text).is_some_and(|rest| rest.is_empty());
        if is_whole
            && !entries.0.is_empty()
            && paged.len() != all.len()
            && list(trial, &limited(50))? == all
        {
            return trial.wrong(
                tool,
                format!(
                    "In one reply it has {} of our things, and in pages of 8 it has {}.",
                    all.len(),
                    paged.len()
                ),
            );
        }
    }
    if let Some(order) = property(tool, data::ORDER_KEYS).filter(|_| !entries.0.is_empty()) {
        let allowed = choices(&order.shape);
        let direction = |words: &str| {
            allowed.iter().find(|it| it.as_str().is_some_and(|it| Words::of(it).only(words)))
        };
        if let Some((up, down)) = direction(data::ASCENDING).zip(direction(data::DESCENDING)) {
            let [up, down] =
                [up, down].map(|direction| with(&limited(50), &order.name, (*direction).clone()));
            // Things made within one second may tie, so a later one is needed.
            let later = Maker::all_for(trial, tool, true)
                .into_iter()
                .next()
                .filter(|_| list(trial, &up) == list(trial, &down));
            if let Some(mut maker) = later {
                (0..3).try_for_each(|_| trial.steps.wait().map(drop))?;
                maker.make_each::<1>(trial)?;
                let sorts_by_more =
                    tool.shape().properties().iter().any(|it| Words::of(&it.name).has("by"));
                if !sorts_by_more && trial.call(tool, &up)?.text == trial.call(tool, &down)?.text {
                    return trial.wrong(
                        tool,
                        format!("It returned the same order for both values of `{}`.", order.name),
                    );
                }
            }
        }
    }
    let is_its_start = !page.is_empty() && (all.starts_with(&page) || all.ends_with(&page));
    is_its_start.then(|| {
        trial.right(
            tool,
            format!("With `{name}` at {count}, it returned that part of its whole list."),
        )
    })?
}

/// A call that lists three things which we have just made.
fn ours(trial: &mut Trial, tool: &Callable) -> Option<(Value, Entries)> {
    let mut maker = Maker::all_for(trial, tool, true).into_iter().next()?;
    let unmade = maker.draft(trial);
    let asked = question(trial, tool, &maker, &unmade, &[]).filter(|it| !it.is_pointed)?;
    let things: [Thing; 3] = maker.make_each(trial)?;
    // The limit may count what holds our things, all in one entry.
    let is_of_them = maker.tool.nouns.head() == tool.nouns.head();
    is_of_them.then(|| (asked.arguments, Entries(things.map(|thing| thing.marks).into())))
}
