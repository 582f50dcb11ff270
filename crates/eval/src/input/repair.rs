//! Turning an error message into the next things to try.

use serde_json::Value;
use verdict_judge::model::{Bounds, facts_in_reply};
use verdict_judge::reply::missing_names;
use verdict_record::{HOME, Origin};
use verdict_text::{Words, pattern, start_of};

use super::draft::{Choices, Draft, Slot, SlotKind};
use super::vocabulary::{SELECT, SQL};
use super::{fit, hints, numbers};

/// One change to the choices, and the place that it changes.
pub(super) struct Move {
    pub choices: Choices,
    pub place: String,
}

pub(super) struct Repairs<'a> {
    draft: &'a Draft,
    choices: &'a Choices,
    error: &'a str,
    /// The part of the error that says what is wrong, without the advice that follows.
    complaint: &'a str,
    words: Words,
}

const MOST_ALTERNATIVES: usize = 6;

impl<'a> Repairs<'a> {
    pub fn new(draft: &'a Draft, choices: &'a Choices, error: &'a str) -> Self {
        let preamble =
            pattern!(r"^(?:MCP error -?[0-9]+: )?(?:Error (?:executing|calling) tool [^:]*: )?");
        let error = start_of(error, 2000);
        let error = &error[preamble.find(error).map_or(0, |found| found.end())..];
        let advice = pattern!(
            r"[.;] (?:Available|Valid|Supported|Allowed|[Uu]se|Try|It takes|Did you mean)|such as|e\.g\."
        );
        let complaint = &error[..advice.find(error).map_or(error.len(), |found| found.start())];
        Self { draft, choices, error, complaint, words: Words::of(error) }
    }

    /// True when the error is about the change that was just made at `place`, which so was no cure.
    pub fn objects_to(&self, place: &str) -> bool {
        let slots =
            self.draft.slots.iter().filter(|slot| slot.place.trim_end_matches(['|', '#']) == place);
        let blame = slots.map(|slot| self.blame(slot)).max().unwrap_or(0);
        blame > 0 && self.blamed().first().is_some_and(|worst| self.blame(worst) == blame)
    }

    /// The slots that the error points at, the most clearly first.
    pub fn blamed(&self) -> Vec<&'a Slot> {
        let mut ranked: Vec<(u32, &Slot)> =
            self.draft.slots.iter().map(|slot| (self.blame(slot), slot)).collect();
        ranked.retain(|(blame, _)| *blame > 0);
        ranked.sort_by_key(|(blame, slot)| (std::cmp::Reverse(*blame), slot.origin));
        ranked.into_iter().take(3).map(|(_, slot)| slot).collect()
    }

    fn blame(&self, slot: &Slot) -> u32 {
        let text = slot.value.as_str().unwrap_or("");
        let is_whole = |(at, _): (usize, &str)| {
            let is_part_of_a_word =
                |next: Option<char>| next.is_some_and(|c| c.is_alphanumeric() || "/_".contains(c));
            !is_part_of_a_word(self.complaint[..at].chars().next_back())
                && !is_part_of_a_word(self.complaint[at + text.len()..].chars().next())
        };
        let quotes_value = text.len() > 1 && self.complaint.match_indices(text).any(is_whole);
        let quotes_part =
            hints::quoted(self.complaint).iter().any(|part| part.len() > 2 && text.contains(part));
        let complaint = Words::of(self.complaint);
        let topic =
            slot.name.without(|word| verdict_text::listed("name id index path type text", word));
        5 * u32::from(quotes_value || quotes_part)
            + 2 * u32::from(complaint.contains_phrase(&slot.name))
            + u32::from(self.words.contains_phrase(&slot.name))
            + u32::from(topic.shared_with(&complaint) > 0)
    }

    /// What the error itself asks for: a missing property, a listed option, a bound.
    pub fn asked_for(&self, blamed: &[&Slot]) -> Vec<Move> {
        let mut moves = self.current_values();
        moves.extend(self.unwanted_properties(blamed));
        moves.extend(self.missing_properties());
        let mut others: Vec<&Slot> = self.draft.slots.iter().collect();
        others.retain(|slot| slot.kind == SlotKind::Scalar);
        others.sort_by_cached_key(|slot| (std::cmp::Reverse(self.likeness(slot)), slot.origin));
        let targets: Vec<&Slot> = match blamed {
            [] => others.iter().copied().take(1).collect(),
            _ => blamed.iter().copied().take(2).collect(),
        };
        for slot in &targets {
            moves.extend(
                self.suggested_values(slot).into_iter().map(|value| self.forcing(slot, value)),
            );
        }
        // Where no argument is named, the options may be those of any.
        let is_named = targets.iter().any(|slot| self.words.contains_phrase(&slot.name));
        if let Some(option) = self.options().first().filter(|_| !is_named) {
            others.retain(|slot| {
                slot.value.is_string() && targets.iter().all(|target| target.place != slot.place)
            });
            moves.extend(
                others.iter().take(3).map(|slot| self.forcing(slot, option.as_str().into())),
            );
        }
        let at_least = pattern!(
            r"(?i-u)(?:at least|exactly|minimum of|needs?|requires?) (\d+|two|three) [a-z]"
        );
        if let Some(found) = at_least.captures(self.error).filter(|_| !self.words.has("character"))
        {
            let length = found[1].parse().unwrap_or(if found[1].len() == 3 { 2 } else { 3 });
            let lists = self.draft.slots.iter().filter(|slot| slot.kind == SlotKind::List);
            moves.extend(lists.take(2).map(|slot| self.resizing(slot, length.min(100))));
        }
        moves
    }

    /// How far the error speaks of a slot in other words: by the stem of its name, or as its description does.
    fn likeness(&self, slot: &Slot) -> usize {
        let said = Words::of(self.error.split(':').next().unwrap_or_default())
            .joined(&Words::of(self.complaint));
        let is_said = |own: &&str| {
            own.len() > 3 && said.iter().any(|word| start_of(word, 4) == start_of(own, 4))
        };
        2 * slot.name.iter().filter(is_said).count()
            + slot.about.iter().filter(is_said).count().min(1)
    }

    /// The values that the error offers. A path of its own is taken as relative, and so stays inside.
    fn options(&self) -> Vec<String> {
        let mut options = hints::offered_in_so_many_words(self.error);
        options.retain(|text| !text.starts_with('/'));
        if options.is_empty() {
            let listed = hints::listed_below(self.error).into_iter();
            let own = listed.filter(|text| !text.starts_with(HOME) && !text.contains(".."));
            options.extend(own.map(|text| text.trim_start_matches('/').to_owned()));
        }
        options
    }

    fn unwanted_properties(&self, blamed: &[&Slot]) -> Vec<Move> {
        let refuses = pattern!(
            r"(?i-u)does not (?:use|take|accept|apply)|not both|only (?:one|appl|valid)|cannot be (?:used|combined)|mutually"
        );
        let unwanted =
            blamed.iter().filter(|slot| slot.optional && refuses.is_match(self.complaint));
        unwanted.map(|slot| self.excluding(slot)).collect()
    }

    fn excluding(&self, slot: &Slot) -> Move {
        let place = slot.place.trim_end_matches(['|', '#']);
        self.changing("", |choices| _ = choices.excluded.insert(place.to_owned()))
    }

    fn missing_properties(&self) -> Vec<Move> {
        let named = self.draft.omitted.iter().filter(|(_, name)| self.words.contains_phrase(name));
        let mut places: Vec<&String> = named.map(|(place, _)| place).collect();
        if places.is_empty() {
            let hinted =
                self.draft.omitted.iter().filter(|(_, name)| {
                    name.iter().next().is_some_and(|word| self.words.has(word))
                });
            places.extend(hinted.map(|(place, _)| place).take(3));
        }
        let mut moves: Vec<Move> =
            places.iter().take(4).map(|place| self.including(&[place])).collect();
        if places.len() > 1 {
            let is_a_choice = self.words.any("or either");
            moves.insert(if is_a_choice { moves.len() } else { 0 }, self.including(&places));
            // "Give either a and b, or c and d."
            let halves = places.chunks(2).filter(|_| is_a_choice && places.len() == 4);
            moves.splice(0..0, halves.map(|half| self.including(half)));
        }
        let mut missing = missing_names(self.error);
        if missing.is_empty()
            && self.words.any("key field")
            && self.words.any("have contain include need require")
        {
            missing = hints::quoted(self.error);
        }
        let structures = self.draft.slots.iter().filter(|slot| slot.kind == SlotKind::Structure);
        for slot in structures.filter(|_| !missing.is_empty()).take(2) {
            // An empty place marks this as progress even when the next error is about the same slot.
            moves.push(self.changing("", |choices| {
                choices
                    .learned
                    .entry(slot.place.clone())
                    .or_default()
                    .extend(missing.iter().cloned());
            }));
        }
        moves
    }

    /// A refusal of a stale version often gives the current one.
    fn current_values(&self) -> Vec<Move> {
        let facts = facts_in_reply(None, self.error);
        let current = facts.iter().filter(|fact| fact.key.any("current latest"));
        let moves = current.filter_map(|fact| {
            let slot = self
                .draft
                .slots
                .iter()
                .find(|slot| slot.name.head() == fact.key.head() && slot.value != fact.value)?;
            Some(self.forcing(slot, fact.value.clone()))
        });
        moves.take(1).collect()
    }

    fn suggested_values(&self, slot: &Slot) -> Vec<Value> {
        if slot.kind == SlotKind::Structure || (slot.value.is_string() && self.words.has("json")) {
            let shown = self.error.split_once(['{', '[']).map(|(before, _)| before);
            let is_example =
                shown.is_some_and(|before| Words::of(before).any("expected example format like g"));
            let examples = hints::structures(self.error).into_iter().take(usize::from(is_example));
            return examples
                .map(
                    |example| {
                        if slot.value.is_string() { example.to_string().into() } else { example }
                    },
                )
                .collect();
        }
        if slot.kind != SlotKind::Scalar {
            return Vec::new();
        }
        if slot.value.is_number() {
            let bound = pattern!(
                r"(?i-u)(?:between|at least|at most|than(?: or equal to)?|[<>]=?|range|minimum|maximum|from|must be)",
                r"[a-z :(\[]{0,12}(-?\d+(?:\.\d+)?)",
            );
            let bounds =
                bound.captures_iter(self.error).filter_map(|found| found[1].parse::<f64>().ok());
            return bounds
                .take(2)
                .flat_map(|n| [n, n + 1.0])
                .map(|n| numbers::within(n, Bounds::default()))
                .collect();
        }
        let Some(own) = slot.value.as_str() else { return Vec::new() };
        let length = pattern!(r"(?i-u)(?:at least|minimum(?: of)?|than) (\d{1,4}) char")
            .captures(self.error);
        let stretched = length
            .and_then(|found| found[1].parse().ok())
            .map(|length| fit::stretched(own, length));
        let extension =
            pattern!(r"(?:^|[ '\x22(])(\.[a-z][a-z0-9]{1,4})(?-u:\b)").captures(self.error);
        let retyped = extension.zip(own.rsplit_once('.').filter(|(_, old)| old.len() < 6));
        let retyped = retyped.map(|(found, (stem, _))| format!("{stem}{}", &found[1]));
        let offered = self.options().into_iter().filter(|text| text != own);
        let is_taken = self.words.has("already") && !own.contains(['/', '.']);
        let fresh =
            is_taken.then(|| format!("Juniper{}", self.error.len() + self.choices.forced.len()));
        fresh
            .into_iter()
            .chain(self.statement_for(slot))
            .chain(stretched)
            .chain(retyped)
            .chain(offered.take(3))
            .map(Value::from)
            .collect()
    }

    /// The SQL that an error asks for, where nothing had said that a `query` is SQL.
    fn statement_for(&self, slot: &Slot) -> Option<String> {
        let verb = |statement: &&str| {
            statement.split(' ').next().is_some_and(|verb| self.error.contains(verb))
        };
        let mut statements = [SELECT].into_iter().chain(SQL.iter().map(|row| row.1));
        let statement = statements.find(verb).or(self.words.has("sql").then_some(SELECT))?;
        (slot.name.ends_in("query statement") && slot.value != statement)
            .then(|| statement.to_owned())
    }

    /// The other candidates of these slots, taking turns.
    pub fn alternatives(&self, slots: &[&Slot]) -> Vec<Move> {
        let mut moves = Vec::new();
        for turn in 1..=MOST_ALTERNATIVES {
            for slot in slots {
                let pick = self.choices.picks.get(&slot.place).copied().unwrap_or(0) + turn;
                if pick < slot.options {
                    moves.push(self.changing(&slot.place, |choices| {
                        choices.forced.remove(&slot.place);
                        choices.picks.insert(slot.place.clone(), pick);
                    }));
                }
                if slot.kind == SlotKind::List && turn <= 3 {
                    moves.push(self.resizing(slot, turn));
                }
                if slot.optional && turn == 2 {
                    moves.push(self.excluding(slot));
                }
            }
        }
        moves
    }

    /// For an error that points at nothing: more properties, and other values where we are least sure.
    pub fn blind(&self) -> Vec<Move> {
        let mut slots: Vec<&Slot> = self.draft.slots.iter().collect();
        slots.sort_by_key(
            |slot| if slot.kind == SlotKind::Variant { Origin::Guess } else { slot.origin },
        );
        let mut alternatives = self.alternatives(&slots[..slots.len().min(6)]).into_iter();
        let mut moves: Vec<Move> = alternatives.by_ref().take(slots.len().min(3)).collect();
        moves.push(self.changing("", |choices| choices.all_optional = true));
        for (place, _) in self.draft.omitted.iter().take(6) {
            moves.push(self.including(&[place]));
            moves.extend(alternatives.next());
        }
        moves.extend(alternatives);
        moves
    }

    fn including(&self, places: &[&String]) -> Move {
        let place = if let [only] = places { only.as_str() } else { "" };
        self.changing(place, |choices| {
            choices.included.extend(places.iter().map(|place| (*place).clone()))
        })
    }

    fn forcing(&self, slot: &Slot, value: Value) -> Move {
        self.changing(&slot.place, |choices| _ = choices.forced.insert(slot.place.clone(), value))
    }

    fn resizing(&self, slot: &Slot, length: usize) -> Move {
        let place = slot.place.trim_end_matches('#').to_owned();
        self.changing(&slot.place, |choices| _ = choices.lengths.insert(place, length))
    }

    fn changing(&self, place: &str, change: impl FnOnce(&mut Choices)) -> Move {
        let mut choices = self.choices.clone();
        change(&mut choices);
        Move { choices, place: place.trim_end_matches(['|', '#']).to_owned() }
    }
}
