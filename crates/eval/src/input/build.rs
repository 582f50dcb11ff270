//! Building one set of arguments from a shape and the choices made so far.

use serde_json::{Map, Value};
use verdict_judge::model::{Bounds, Callable, Form, Property, Role, Shape, TextRules, cost, page};
use verdict_record::Origin;
use verdict_text::{Words, as_text, child, start_of};

use super::draft::{Choices, Draft, Setting, Slot, SlotKind};
use super::wanted::{Candidates, Wanted, rotated};
use super::{hints, numbers, seeded, structures, texts};

pub(super) fn build(tool: &Callable, shape: &Shape, setting: &Setting, choices: &Choices) -> Draft {
    let mut builder =
        Builder { choices, slots: Vec::new(), omitted: Vec::new(), values_left: 1500, bytes: 0 };
    let none = Words::default();
    let root = Wanted {
        setting,
        tool,
        shape,
        name: none.clone(),
        parent: none.clone(),
        siblings: &none,
        description: String::new(),
        about: none.clone(),
        nth: 0,
        ordinal: 0,
    };
    let arguments = Some(builder.value(&root, "")).filter(Value::is_object);
    let arguments = arguments.unwrap_or_else(|| Map::new().into());
    Draft { arguments, slots: builder.slots, omitted: builder.omitted }
}

/// Descriptions and patterns count too, since each value is drawn from them anew.
const MOST_BYTES: usize = 512 << 10;

fn pattern_cost(shape: &Shape) -> usize {
    let Form::Text(TextRules { pattern: Some(pattern), .. }) = &shape.form else { return 0 };
    1000 + 10 * cost::of_pattern(pattern).unwrap_or(0)
}

struct Builder<'a> {
    choices: &'a Choices,
    slots: Vec<Slot>,
    omitted: Vec<(String, Words)>,
    values_left: usize,
    /// Of the values so far.
    bytes: usize,
}

impl Builder<'_> {
    fn value(&mut self, wanted: &Wanted, place: &str) -> Value {
        let Some(left) = self.values_left.checked_sub(1).filter(|_| self.bytes < MOST_BYTES) else {
            return Value::Null;
        };
        self.values_left = left;
        let shape = wanted.shape;
        let mut seeded = Candidates::default();
        seeded.add(Origin::Meaning, seeded::values(wanted));
        if !shape.choices.is_empty() {
            listed_choices(wanted).0.into_iter().for_each(|it| seeded.add(it.origin, [it.value]));
            return self.choose(wanted, place, seeded, SlotKind::Scalar);
        }
        match &shape.form {
            Form::Number(_) | Form::Any if !seeded.is_empty() => {
                self.choose(wanted, place, seeded, SlotKind::Scalar)
            }
            Form::List { .. } | Form::Object { .. } if !seeded.is_empty() => {
                self.choose(wanted, place, seeded, SlotKind::Structure)
            }
            Form::Null => Value::Null,
            Form::Boolean => {
                self.choose(wanted, place, numbers::truth_values(wanted), SlotKind::Scalar)
            }
            Form::Number(bounds) => {
                self.choose(wanted, place, numbers::candidates(wanted, *bounds), SlotKind::Scalar)
            }
            Form::Text(rules) => {
                let kind =
                    if texts::holds_json(wanted) { SlotKind::Structure } else { SlotKind::Scalar };
                texts::candidates(wanted, rules)
                    .0
                    .into_iter()
                    .for_each(|it| seeded.add(it.origin, [it.value]));
                self.choose(wanted, place, seeded, kind)
            }
            Form::Any => self.choose(wanted, place, untyped(wanted), SlotKind::Scalar),
            Form::Either(variants) => {
                let key = format!("{place}|");
                let pick =
                    self.choices.picks.get(&key).copied().unwrap_or(0).min(variants.len() - 1);
                self.note(
                    wanted,
                    &key,
                    Value::Null,
                    Origin::Schema,
                    variants.len(),
                    SlotKind::Variant,
                );
                self.value(&Wanted { shape: &variants[pick], ..wanted.clone() }, place)
            }
            Form::List { leading, item, fewest, most } => {
                self.list(wanted, place, leading, item, (*fewest, *most))
            }
            Form::Object { properties, values } if properties.is_empty() && !place.is_empty() => {
                let mut found = Candidates::default();
                found.add(Origin::Guess, self.described_object(wanted, place));
                if let Some(values) =
                    values.as_deref().filter(|values| !matches!(values.form, Form::Any))
                {
                    // An example in the description is of the whole map, not of one value.
                    let inner =
                        Wanted { shape: values, description: String::new(), ..wanted.clone() };
                    let value = self.value(&inner, &child(place, "*"));
                    let key = if wanted.siblings.any("table sheet") { "name" } else { "juniper" };
                    found.add(Origin::Guess, [Map::from_iter([(key.to_owned(), value)])]);
                }
                found.add(Origin::Guess, structures::objects(wanted));
                self.choose(wanted, place, found, SlotKind::Structure)
            }
            Form::Object { properties, .. } => self.object(wanted, place, properties).into(),
        }
    }

    /// An object with the fields that the descriptions name, where they show no example.
    fn described_object(&mut self, wanted: &Wanted, place: &str) -> Option<Map<String, Value>> {
        let is_first_choice = self.choices.picks.get(place).is_none_or(|pick| *pick == 0);
        let texts = [wanted.description.as_str(), wanted.tool.description()];
        let fields =
            texts.iter().map(|text| hints::fields(text)).find(|fields| !fields.is_empty())?;
        let property = |(name, description)| Property {
            name,
            required: true,
            shape: Shape { description, ..Shape::default() },
        };
        let slots = self.slots.len();
        let object =
            self.object(wanted, place, &fields.into_iter().map(property).collect::<Vec<_>>());
        if !is_first_choice {
            self.slots.truncate(slots);
        }
        hints::structures(&wanted.description).is_empty().then_some(object)
    }

    fn choose(&mut self, wanted: &Wanted, place: &str, found: Candidates, kind: SlotKind) -> Value {
        // A property is added because its default did not do.
        let is_default = found.0.first().is_some_and(|first| {
            wanted.shape.default.as_ref().is_some_and(|default| {
                *default == first.value
                    || (default.is_number() && default.as_f64() == first.value.as_f64())
            })
        });
        let skip = usize::from(is_default && self.choices.included.contains(place));
        let pick = self.choices.picks.get(place).copied().unwrap_or(0) + skip;
        let (mut value, origin) =
            match (self.choices.forced.get(place), found.0.get(pick).or(found.0.last())) {
                (Some(forced), _) => (forced.clone(), Origin::Meaning),
                (None, Some(candidate)) => (candidate.value.clone(), candidate.origin),
                (None, None) => (Value::Null, Origin::Guess),
            };
        if let Some(names) = self.choices.learned.get(place) {
            value = self.with_learned(wanted, place, value, names);
        }
        self.bytes +=
            cost::of_value(&value) + wanted.shape.description.len() + pattern_cost(wanted.shape);
        self.note(wanted, place, value.clone(), origin, found.0.len(), kind);
        value
    }

    /// Adds the properties that errors asked for to a structure, also to one inside a string.
    fn with_learned(
        &mut self,
        wanted: &Wanted,
        place: &str,
        value: Value,
        names: &[String],
    ) -> Value {
        let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let in_text = inner.is_some();
        let mut structure = inner.unwrap_or(value);
        let property = |name: &String| Property {
            name: name.clone(),
            required: true,
            shape: Shape::default(),
        };
        let added = self.object(wanted, place, &names.iter().map(property).collect::<Vec<_>>());
        let objects: Vec<&mut Value> = match &mut structure {
            Value::Array(items) => items.iter_mut().collect(),
            other => vec![other],
        };
        for object in objects.into_iter().filter_map(Value::as_object_mut) {
            object.extend(added.clone());
        }
        if in_text { structure.to_string().into() } else { structure }
    }

    fn note(
        &mut self,
        wanted: &Wanted,
        place: &str,
        value: Value,
        origin: Origin,
        options: usize,
        kind: SlotKind,
    ) {
        if !self.slots.iter().any(|slot| slot.place == place) {
            let (place, name, about) =
                (place.to_owned(), wanted.name.clone(), wanted.about.clone());
            self.slots.push(Slot {
                place,
                name,
                about,
                value,
                origin,
                options,
                optional: false,
                kind,
            });
        }
    }

    fn list(
        &mut self,
        wanted: &Wanted,
        place: &str,
        leading: &[Shape],
        item: &Shape,
        (fewest, most): (usize, usize),
    ) -> Value {
        let name = &wanted.name;
        if !leading.is_empty() {
            let items = leading.iter().enumerate().map(|(nth, shape)| {
                self.value(&Wanted { shape, nth, ..wanted.clone() }, &format!("{place}/{nth}"))
            });
            return items.collect();
        }
        let is_text = matches!(item.form, Form::Text(_));
        if matches!(item.form, Form::Any) && item.choices.is_empty() && !name.any("path file id") {
            let mut found = Candidates::default();
            found.add(Origin::Guess, structures::lists(wanted));
            return self.choose(wanted, place, found, SlotKind::Structure);
        }
        if is_text && name.ends_in("command cmd argv") {
            let mut found = Candidates::default();
            found.add(Origin::Meaning, [vec!["echo", "Juniper"], vec!["ls"], vec!["pwd"]]);
            return self.choose(wanted, place, found, SlotKind::Scalar);
        }
        let is_data = name.any(
            "data value point row series category label header option choice column node child",
        );
        let is_made = wanted.tool.role == Role::Create && name.shared_with(&wanted.tool.nouns) > 0;
        let natural = match item.form {
            Form::Number(_) if !name.any("id index page line") => 3,
            _ if wanted.tool.words.has("sort") && !name.any("key field column") => 3,
            _ if name.any("relation edge link field") => 1,
            _ if is_data || is_made || wanted.tool.words.any("merge compare combine") => 2,
            _ => 1,
        };
        let length =
            self.choices.lengths.get(place).copied().unwrap_or(natural).max(fewest).min(most);
        self.note(wanted, &format!("{place}#"), length.into(), Origin::Schema, 1, SlotKind::List);
        let item_place = format!("{place}/*");
        let described = |nth| {
            let mut inner = Wanted { shape: item, nth: wanted.nth + nth, ..wanted.clone() };
            if !item.description.is_empty() {
                inner.description = format!("{} {}", item.description, wanted.description);
                inner.about = Words::of(start_of(&inner.description, 400));
            }
            self.value(&inner, &item_place)
        };
        (0..length).map(described).collect()
    }

    fn object(
        &mut self,
        wanted: &Wanted,
        place: &str,
        properties: &[Property],
    ) -> Map<String, Value> {
        let names: Vec<Words> =
            properties.iter().map(|property| Words::of(start_of(&property.name, 100))).collect();
        let siblings: Words =
            names.iter().flat_map(Words::iter).chain(wanted.siblings.iter()).take(80).collect();
        let needs_nothing = properties.iter().all(|property| !property.required);
        let mut object = Map::new();
        let mut numbers_before = 0;
        for (property, name) in properties.iter().zip(names) {
            let place = child(place, &property.name);
            let shape = &property.shape;
            let is_left_out = self.choices.excluded.contains(&place)
                || !(self.choices.included.contains(&place)
                    || (self.choices.all_optional && shape.default.is_none())
                    || is_worth_giving(wanted, &name, shape, needs_nothing));
            if !property.required && is_left_out {
                self.omitted.push((place, name));
                continue;
            }
            let own = Some(shape.description.clone()).filter(|text| !text.is_empty());
            let description = own
                .or_else(|| hints::passage_about(wanted.tool.description(), &property.name))
                .unwrap_or_default();
            let inner = Wanted {
                shape,
                name,
                parent: wanted.name.clone(),
                siblings: &siblings,
                about: Words::of(start_of(&description, 400)),
                description,
                ordinal: numbers_before,
                ..wanted.clone()
            };
            let first_slot = self.slots.len();
            let value = self.value(&inner, &place);
            if let Some(slot) = self.slots.get_mut(first_slot) {
                slot.optional =
                    !property.required && slot.place.trim_end_matches(['|', '#']) == place;
            }
            numbers_before += usize::from(value.is_number());
            object.insert(property.name.clone(), value);
        }
        object
    }
}

/// Optional properties are left out, but for those that make the call meaningful or keep it harmless and short.
fn is_worth_giving(holder: &Wanted, name: &Words, shape: &Shape, needs_nothing: bool) -> bool {
    let default = shape.default.as_ref().map(as_text).unwrap_or_default();
    let is_subject = name.ends_in("content text message query input command code expression");
    let is_wait =
        name.any(numbers::WAITS) || (name.has("timeout") && numbers::watches_a_process(holder));
    let waits = is_wait && matches!(shape.form, Form::Number(_)) && default != "0";
    // An update that is given nothing to change proves nothing.
    let is_change = holder.tool.words.has("update") && name.only("content text description body");
    let is_payload = holder.name.is_empty()
        && (is_change || (holder.tool.role.makes() && name.ends_in("content text title item")));
    (holder.name.is_empty() && name.only("url") && page::navigates(holder.tool))
        || default.contains("://")
        || waits
        || (default.is_empty() && (is_payload || (needs_nothing && is_subject)))
}

/// Options that create come first, so that there is something to read; those that destroy come last.
fn listed_choices(wanted: &Wanted) -> Candidates {
    let mut choices = wanted.shape.choices.clone();
    choices.sort_by_cached_key(|choice| {
        let words = Words::of(&as_text(choice));
        let role = Role::of(&words, &Words::default(), false);
        let is_action = wanted.name.ends_in("action operation command op");
        let is_default = wanted.shape.default.as_ref() == Some(choice);
        (
            words.any("error fail failure") || (role >= Role::Remove && words.len() == 1),
            !is_default,
            is_action && !role.makes(),
        )
    });
    let mut found = Candidates::default();
    found.add(Origin::Schema, rotated(&choices, usize::from(wanted.is_second())));
    found
}

fn untyped(wanted: &Wanted) -> Candidates {
    let name = &wanted.name;
    let texts = texts::candidates(wanted, &TextRules::default());
    let numbers = numbers::candidates(wanted, Bounds::default());
    let is_numeric = name
        .ends_in("count index number line start end size limit amount quantity price a b x y n share rate cost total weight score value age width height");
    let (first, second) = if is_numeric { (numbers, texts) } else { (texts, numbers) };
    let mut found = Candidates::default();
    let mut take = |from: &Candidates, range: std::ops::Range<usize>| {
        for candidate in from.0.iter().take(range.end).skip(range.start) {
            found.add(candidate.origin.min(Origin::Plain), [candidate.value.clone()]);
        }
    };
    take(&first, 0..2);
    take(&second, 0..1);
    found.add(Origin::Guess, structures::objects(wanted).into_iter().take(2));
    found.add(Origin::Guess, structures::lists(wanted).into_iter().take(2));
    found.add(
        Origin::Plain,
        first.0.into_iter().map(|candidate| candidate.value).chain([true.into()]),
    );
    found
}
