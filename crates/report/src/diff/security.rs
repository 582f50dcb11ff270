//! Changes in flags and in what the server touched.

use std::collections::BTreeSet;

use verdict_method::{Outcome, Severity};

use super::change::short;
use super::{Change, Effect, Kind};
use crate::reason::unresolved_flags;
use crate::view::{self, Depth};
use crate::words::wire_name;
use crate::{Flag, Report};

pub fn flags(old: &Report, new: &Report, both_ran: bool) -> Vec<Change> {
    let [before, after] = [old, new].map(|report| Vec::from_iter(unresolved_flags(report)));
    let same = |flags: &[&'_ Flag], flag: &Flag| flags.iter().position(|f| f.check == flag.check);
    let mut changes = Vec::new();
    for is in &after {
        let was = same(&before, is).map(|index| before[index]);
        let (effect, what) = match was {
            // Where the old one never ran, it may always have done this.
            None if !both_ran && is.severity < Severity::High => (Effect::Neutral, "is new".into()),
            None => (Effect::Regression, "is new".to_owned()),
            Some(was) if was.severity != is.severity => {
                let is_graver = is.severity > was.severity;
                let effect = if is_graver { Effect::Regression } else { Effect::Improvement };
                (effect, format!("was {}", wire_name(was.severity)))
            }
            Some(was) if tools(was) == tools(is) => continue,
            Some(was) if is.severity == Severity::High && !tools(is).is_subset(&tools(was)) => {
                (Effect::Regression, "affects more tools".to_owned())
            }
            Some(_) => (Effect::Neutral, "affects other tools".to_owned()),
        };
        let change = change(is, effect, &what).between(was.map(brief), brief(is));
        changes
            .push(change.with("now", &is.summary).with("affects", &Depth::Ample.names(&is.tools)));
    }
    // What was not looked for has not been mended.
    let was_looked_for = both_ran && !new.security_untested();
    let not_working = new.items().into_iter().filter(|(_, item)| item.outcome != Outcome::Worked);
    let not_working: BTreeSet<&String> = not_working.map(|(_, item)| &item.name).collect();
    for was in before.iter().filter(|was| same(&after, was).is_none()) {
        let (effect, what) = match was_looked_for {
            true if tools(was).is_disjoint(&not_working) => {
                (Effect::Improvement, "is no longer open")
            }
            true => (Effect::Neutral, "is gone, but a tool that it affected is broken or untested"),
            false => (Effect::Neutral, "was not tested again"),
        };
        changes.push(change(was, effect, what).between(brief(was), ()));
    }
    changes
}

fn tools(flag: &Flag) -> BTreeSet<&String> {
    flag.tools.iter().collect()
}

fn brief(flag: &Flag) -> serde_json::Value {
    serde_json::json!({"severity": flag.severity, "tools": flag.tools})
}

fn change(flag: &Flag, effect: Effect, what: &str) -> Change {
    let summary = format!("the {} flag {} {what}", wire_name(flag.severity), short(&flag.check));
    Change::new(Kind::Flag, &flag.check, effect, summary)
}

/// New reach is news and no verdict: a check flags the reach that a server should not have.
pub fn reach(old: &Report, new: &Report) -> Vec<Change> {
    let (before, after) = match (view::reach(old), view::reach(new)) {
        (Some(before), Some(after)) => (before, after),
        (None, None) => return Vec::new(),
        (before, after) => {
            let which = if after.is_some() { "new" } else { "old" };
            let summary = format!("only the {which} one was watched");
            let change = Change::new(Kind::Reach, "watched", Effect::Neutral, summary);
            return vec![change.between(before.is_some(), after.is_some())];
        }
    };
    let differing = before.iter().zip(&after).filter(|(was, is)| was != is);
    differing
        .map(|((name, was), (_, is))| {
            let what = match *name {
                "read" | "written" => format!("folders {name}"),
                other => other.to_owned(),
            };
            Change::new(Kind::Reach, name, Effect::Neutral, format!("the {what} differ"))
                .between(was, is)
                .with("added", &Depth::Full.names(is.difference(was)))
                .with("removed", &Depth::Full.names(was.difference(is)))
        })
        .collect()
}
