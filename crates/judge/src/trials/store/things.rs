//! A kind of thing that a server holds, and making such things with values that we can recognise.

use std::rc::Rc;

use serde_json::Value;
use verdict_record::{KEYWORD, Kind};
use verdict_text::{Leaf, Words, child, documents, leaves, listed, mentions};

use crate::data;
use crate::model::{Callable, Form, Role};
use crate::oracles::only_id;
use crate::reply::{Read, Reading};
use crate::trials::Trial;
use crate::trials::arguments::{list_above, may_be, places, with, with_at};
use crate::trials::texts::{awkward, shows};

/// The tool that makes a kind of thing, and the arguments that are the thing's own.
#[derive(Clone)]
pub struct Maker<'a> {
    pub tool: &'a Callable,
    template: Value,
    pub fields: Vec<Field>,
    /// One word for each value, for a tool that refuses more.
    is_plain: bool,
}

#[derive(Clone)]
pub struct Field {
    pub pointer: String,
    pub name: String,
    pub key: Words,
    /// Free text, which must come back as it was. A name or a tag may be tidied.
    pub is_text: bool,
    /// Of a name that is a file's.
    extension: Option<String>,
}

#[derive(Clone)]
pub struct Thing {
    /// Of a call that makes it alone.
    pub arguments: Value,
    /// By field.
    pub values: Vec<String>,
    /// The words in its values, which nothing else has.
    pub marks: Vec<String>,
    pub id: Option<Value>,
}

impl Thing {
    /// Whether a reply holds a word of it that the call did not give.
    pub fn is_in(&self, reply: &str, arguments: &Value) -> bool {
        let given = arguments.to_string();
        self.marks.iter().any(|mark| shows(reply, mark) && !given.contains(mark))
    }

    /// The id of the record that holds it, in a reply that has other ids too.
    fn id_in(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Object(members) if members.values().any(|it| *it == self.values[0]) => {
                members.get("id").cloned()
            }
            Value::Object(members) => members.values().find_map(|it| self.id_in(it)),
            Value::Array(items) => items.iter().find_map(|it| self.id_in(it)),
            _ => None,
        }
    }
}

const MOST_FIELDS: usize = 5;

impl<'a> Maker<'a> {
    pub fn of(trial: &Trial, tool: &'a Callable) -> Option<Self> {
        let makes = tool.kind == Kind::Tool && matches!(tool.role, Role::Create | Role::Add);
        // Trials leave dozens of things behind, which has no place in somebody's real account.
        let makes = makes && trial.is_offline();
        let template = for_one(tool, trial.working(tool).filter(|_| makes)?);
        let free: Vec<Leaf> =
            leaves(&template).into_iter().filter(|leaf| is_free(tool, &template, leaf)).collect();
        // Any other text may refer to something that exists, and must stay.
        let is_own = |leaf: &Leaf| {
            let key = Words::of(leaf.key);
            let is_known =
                |word| [data::FREE_TEXT_KEYS, data::NAME_KEYS].iter().any(|it| listed(it, word));
            let is_its_id = key.has("id")
                && tool.role == Role::Create
                && key.qualifiers().iter().all(|it| tool.nouns.has(it));
            is_its_id || key.iter().all(|word| is_known(word) || tool.nouns.has(word))
        };
        let is_a_name = |leaf: &Leaf| {
            tool.role == Role::Create && Words::of(leaf.key).ends_in(data::LAST_RESORT_KEYS)
        };
        let mut own: Vec<&Leaf> =
            free.iter().filter(|leaf| is_own(leaf)).take(MOST_FIELDS).collect();
        if own.is_empty() {
            let has_keyword =
                |leaf: &&Leaf| leaf.value.as_str().is_some_and(|it| it.contains(KEYWORD));
            let named = || free.iter().filter(|leaf| is_a_name(leaf));
            own.extend(named().rfind(has_keyword).or_else(|| named().next_back()));
        }
        let mut fields: Vec<_> =
            own.iter().map(|leaf| Field::new(leaf.pointer.clone(), leaf.key)).collect();
        if fields.iter().any(|field| field.is_text) && tool.words.any(data::FILE_MAKING_VERBS) {
            fields.extend(leaves(&template).iter().find_map(Field::of_a_file_name));
        }
        (!fields.is_empty()).then(|| Self {
            tool,
            template: template.clone(),
            fields,
            is_plain: false,
        })
    }

    /// The makers of what `tool` may be about. With `is_strict` they share a noun with it.
    pub fn all_for(trial: &Trial<'_, 'a>, tool: &Callable, is_strict: bool) -> Vec<Self> {
        let kin = trial.relatives(tool).into_iter();
        let kin = kin.filter(|other| {
            !is_strict
                || other.nouns.shared_with(&tool.nouns) > 0
                || (other.nouns.is_empty() && tool.nouns.is_empty())
        });
        kin.filter_map(|other| Self::of(trial, other)).take(2).collect()
    }

    /// With the optional texts and tags too, which a tool may take and drop.
    pub fn in_full(mut self) -> Self {
        for option in self.tool.shape().properties() {
            let is_text = Words::of(&option.name).only(data::FREE_TEXT_KEYS)
                && may_be(&option.shape, |form| matches!(form, Form::Text(_)));
            let fuller = with(&self.template, &option.name, "Some text");
            if is_text && self.template.get(&option.name).is_none() && self.tool.accepts(&fuller) {
                self.template = fuller;
                self.fields.push(Field::new(child("", &option.name), &option.name));
            }
            let tagged = with(&self.template, &option.name, vec!["one", "two"]);
            let is_tags = Words::of(&option.name).only(data::TAGS)
                && self.fields.iter().all(|it| it.name != option.name);
            if is_tags && self.tool.accepts(&tagged) {
                self.template = tagged;
                let tag =
                    |at| Field::new(format!("{}/{at}", child("", &option.name)), &option.name);
                self.fields.extend([tag(0), tag(1)]);
            }
        }
        self
    }

    /// Its things all get this value.
    pub fn giving(&self, name: &str, value: &Value) -> Self {
        Self { template: with(&self.template, name, value.clone()), ..self.clone() }
    }

    /// The list in which it takes several things at once.
    pub fn batch(&self) -> Option<&str> {
        let list = list_above(&self.template, &self.fields[0].pointer)?;
        self.fields
            .iter()
            .all(|field| field.pointer.starts_with(&format!("{list}/0")))
            .then_some(list)
    }

    pub fn draft(&self, trial: &mut Trial) -> Thing {
        let mut thing = Thing {
            arguments: self.template.clone(),
            values: Vec::new(),
            marks: Vec::new(),
            id: None,
        };
        for field in &self.fields {
            let [first, last] = trial.words();
            let value = match () {
                () if let Some(extension) = &field.extension => format!("{first}.{extension}"),
                () if self.is_plain => first.clone(),
                () if field.is_text => awkward(&first, &last, field.key.any(data::LONG_TEXT_KEYS)),
                () if field.key.ends_in(data::SPACED_NAMES) => format!("{first} {last}"),
                () => first.clone(),
            };
            thing.marks.extend([first, last].into_iter().filter(|mark| value.contains(mark)));
            thing.arguments = with_at(&thing.arguments, &field.pointer, value.as_str());
            thing.values.push(value);
        }
        thing
    }

    /// One call for `count` things, which is more than one only for a batch.
    pub fn make(&mut self, trial: &mut Trial, count: usize) -> Option<(Vec<Thing>, Rc<Read>)> {
        let mut things: Vec<Thing> = (0..count).map(|_| self.draft(trial)).collect();
        let arguments = match self.batch().filter(|_| count > 1) {
            Some(list) => {
                let items = things
                    .iter()
                    .filter_map(|thing| Some(thing.arguments.pointer(list)?[0].clone()));
                with_at(&things[0].arguments, list, items.collect::<Vec<_>>())
            }
            None => things[0].arguments.clone(),
        };
        match trial.call(self.tool, &arguments) {
            Some(reply) if mentions(&reply.text, data::AWAITS_SOMETHING) => None,
            Some(reply) => {
                if count == 1 && reply.reading == Reading::Answer {
                    let id = only_id(self.tool, (&reply.text, reply.facts())).cloned();
                    let documents = documents(&reply.text);
                    things[0].id =
                        id.or_else(|| documents.iter().find_map(|it| things[0].id_in(it)));
                }
                Some((things, reply))
            }
            None if self.is_plain => None,
            None => {
                *self = Self { is_plain: true, ..Self::of(trial, self.tool)? };
                self.make(trial, count)
            }
        }
    }

    /// One after the other.
    pub fn make_each<const N: usize>(&mut self, trial: &mut Trial) -> Option<[Thing; N]> {
        let things = (0..N).map(|_| self.make(trial, 1)?.0.pop());
        things.collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

impl Field {
    fn new(pointer: String, name: &str) -> Self {
        let key = Words::of(name);
        let is_text = key.ends_in(data::FREE_TEXT_KEYS);
        Self { pointer, name: name.to_owned(), is_text, key, extension: None }
    }

    /// Where things are kept as text files, each needs a name of its own.
    fn of_a_file_name(leaf: &Leaf) -> Option<Self> {
        let (stem, extension) = leaf.value.as_str()?.rsplit_once('.')?;
        let is_it = Words::of(leaf.key).ends_in(data::FILE_NAME_KEYS)
            && listed(data::NOTE_EXTENSIONS, extension)
            && !stem.contains('/');
        let extension = Some(extension.to_owned());
        is_it.then(|| Self { extension, ..Self::new(leaf.pointer.clone(), leaf.key) })
    }
}

/// The arguments with one item in their first list, so that they make one thing.
fn for_one(tool: &Callable, arguments: &Value) -> Value {
    let leaves = leaves(arguments);
    let list = leaves.iter().find_map(|leaf| list_above(arguments, &leaf.pointer));
    let shorter = list
        .and_then(|list| Some(with_at(arguments, list, vec![arguments.pointer(list)?[0].clone()])));
    shorter.filter(|shorter| tool.accepts(shorter)).unwrap_or_else(|| arguments.clone())
}

/// Text that could be any words, and not a path, a date, a notation or one of a few choices.
pub fn is_free(tool: &Callable, arguments: &Value, leaf: &Leaf) -> bool {
    leaf.value.as_str().is_some_and(|text| !data::NOTATION.is_match(text))
        && places(leaf.value).is_empty()
        && tool.accepts(&with_at(arguments, &leaf.pointer, "bazomilak"))
}
