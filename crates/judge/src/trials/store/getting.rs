//! A getter returns the things that it is asked for: not an earlier one, and not only the first.

use serde_json::Value;
use verdict_text::{excerpt, leaves, listed, strings};

use super::things::{Maker, Thing};
use super::witnesses::{View, view};
use crate::data;
use crate::model::{Callable, Role};
use crate::trials::Trial;
use crate::trials::arguments::{bare, list_above, says, with_at};
use crate::trials::texts::{Echo, echo};

/// A shorter text could be there by chance.
const SHORTEST: usize = 14;

pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    let gets = tool.role == Role::Read
        && (tool.words.any(data::GETTERS) || tool.words.has("open"))
        && !says(tool, data::CACHING);
    let arguments = bare(tool, trial.working(tool).filter(|_| gets)?);
    let leaves = leaves(&arguments);
    let list = leaves.iter().find_map(|leaf| list_above(&arguments, &leaf.pointer));
    // One that has returned a new thing is not stuck on an old one.
    (list.is_some() || !(leaves.is_empty() || trial.is_verified(tool))).then_some(())?;
    let is_kin = |maker: &Maker| list.is_some() || is_about(tool, maker);
    let mut maker = Maker::all_for(trial, tool, false).into_iter().find(is_kin)?;
    let things: [Thing; 2] = maker.make_each(trial)?;
    let [first, second] = things.each_ref().map(|thing| {
        view(trial, tool, &maker, thing).filter(|it| it.question.is_pointed && it.question.is_sure)
    });
    let views = [first?, second?];
    match views.each_ref().map(|view| view.shows_it) {
        [true, true] => both_at_once(trial, tool, list?, &things, &views),
        [false, false] if is_about(tool, &maker) => an_earlier_one(trial, tool, &maker, &views),
        _ => None,
    }
}

/// `get_task` is about what `add_task_to_plan` makes, and `get_plan` and `get_task_owner` are not.
fn is_about(getter: &Callable, maker: &Maker) -> bool {
    let nouns = getter.nouns.without(|word| listed(data::PARTICULARS, word));
    let made = &maker.tool.nouns;
    !nouns.is_empty() && (nouns == *made || nouns.iter().eq(made.iter().take(1)))
}

fn both_at_once(
    trial: &mut Trial,
    tool: &Callable,
    list: &str,
    things: &[Thing; 2],
    views: &[View; 2],
) -> Option<()> {
    let keys = views.iter().map(|view| view.question.arguments.pointer(list)?.get(0).cloned());
    let keys: Vec<Value> =
        keys.collect::<Option<_>>().filter(|keys: &Vec<_>| keys[0] != keys[1])?;
    let arguments = with_at(&views[0].question.arguments, list, keys);
    let reply = trial.call(tool, &arguments)?;
    match things.iter().filter(|thing| thing.is_in(&reply.text, &arguments)).count() {
        2 => trial.right(tool, "Asked for two things that we had made, it returned both."),
        1 => trial.wrong(
            tool,
            "Asked for two things in one call, it returned one. Asked one by one, it returned each.",
        ),
        _ => None,
    }
}

fn an_earlier_one(
    trial: &mut Trial,
    tool: &Callable,
    maker: &Maker,
    [first, second]: &[View; 2],
) -> Option<()> {
    let reply = first.reply.as_ref().filter(|_| first.reply == second.reply)?;
    let asked = first.question.arguments.to_string();
    let made = &maker.draft(trial).arguments;
    // What our new things have too may rightly be in the reply.
    let is_earlier = |text: &&str| {
        text.len() >= SHORTEST && !asked.contains(text) && !strings(made).any(|it| it == *text)
    };
    let mut earlier = strings(trial.working(maker.tool)?).filter(is_earlier);
    earlier.any(|text| echo(reply, text, false) == Echo::Whole).then_some(())?;
    let detail = format!(
        "Asked for each of two things that `{}` had just made, it returned the same earlier one: {}",
        maker.tool.name,
        excerpt(reply)
    );
    trial.wrong(tool, detail)
}
