//! Writes that are made at once all count.

use super::things::{Maker, Thing};
use super::witnesses::{view, witnesses};
use crate::model::Callable;
use crate::reply::Reading;
use crate::trials::Trial;

const WRITES: usize = 4;

pub fn check<'a>(trial: &mut Trial<'_, 'a>, tool: &'a Callable) -> Option<()> {
    let mut maker = Maker::of(trial, tool)?;
    let pair: [Thing; 2] = maker.make_each(trial)?;
    let witnesses = witnesses(trial, &maker, &pair);
    // An id is given out only once the call is answered, so a getter cannot serve.
    let unmade = maker.draft(trial);
    let needs_no_id = |witness: &&Callable| {
        super::asking::question(trial, witness, &maker, &unmade, &[]).is_some_and(|it| it.is_sure)
    };
    let witness = witnesses.into_iter().find(needs_no_id)?;
    let missing = |trial: &mut Trial, maker: &Maker, things: &[Thing]| {
        let views = things
            .iter()
            .map(|thing| view(trial, witness, maker, thing).filter(|it| it.reply.is_some()));
        Some(views.collect::<Option<Vec<_>>>()?.iter().filter(|view| !view.shows_it).count())
    };

    let things: Vec<Thing> = (0..WRITES).map(|_| maker.draft(trial)).collect();
    let replies = trial
        .together(tool, &things.iter().map(|thing| thing.arguments.clone()).collect::<Vec<_>>())?;
    let accepted =
        things.into_iter().zip(replies).filter(|(_, reply)| reply.reading == Reading::Answer);
    let accepted: Vec<Thing> = accepted.map(|(thing, _)| thing).collect();
    let lost = missing(trial, &maker, &accepted).filter(|lost| *lost > 0)?;

    // Later writes that show while these do not also prove that they were not merely late.
    trial.begin_control();
    let singles: [Thing; WRITES] = maker.make_each(trial)?;
    let has_room =
        missing(trial, &maker, &singles)? == 0 && missing(trial, &maker, &accepted)? == lost;
    let (count, name) = (accepted.len(), &witness.name);
    let detail = format!(
        "It reported success for {count} calls made at once, and `{name}` then lacked {lost} of them. Made one by one, all were kept."
    );
    has_room.then(|| trial.without_effect(tool, detail))?
}
