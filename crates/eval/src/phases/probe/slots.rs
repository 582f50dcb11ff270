//! The arguments of a call that a probe can change, and what each could be.

use serde_json::Value;
use verdict_judge::model::{Callable, Property};
use verdict_record::WORKSPACE;
use verdict_sandbox::Event;
use verdict_text::{Words, child, leaves, pattern, start_of};

pub(super) struct Slot {
    pointer: String,
    /// Its place among the tool's.
    pub number: usize,
    pub key: String,
    pub name: Words,
    about: Words,
    /// Empty for an optional argument that the call left out.
    pub value: String,
    is_list: bool,
}

const MOST_SLOTS: usize = 12;
const PATHS: &str = "file filename filepath path pathname dir directory folder root cwd workdir \
    repo repository";

pub(super) fn of(tool: &Callable, arguments: &Value) -> Vec<Slot> {
    let shape = tool.shape();
    let properties = shape.properties();
    let property = |key: &str| properties.iter().find(|property| property.name == key);
    let slot = |pointer, key: &str, value: &str, is_list| Slot {
        pointer,
        number: 0,
        key: key.to_owned(),
        name: Words::of(start_of(key, 100)),
        about: Words::of(property(key).map_or("", |found| start_of(&found.shape.description, 100))),
        value: value.to_owned(),
        is_list,
    };
    let mut slots = Vec::new();
    for leaf in leaves(arguments) {
        let is_free = property(leaf.key).is_none_or(|found| found.shape.choices.is_empty());
        // The items of a list are alike, so two stand for all.
        let is_early =
            !leaf.pointer.split('/').any(|part| part.parse().is_ok_and(|n: usize| n > 1));
        if let Some(value) = leaf.value.as_str().filter(|_| is_free && is_early) {
            slots.push(slot(leaf.pointer, leaf.key, value, false));
        }
    }
    for property in properties.iter().filter(|property| arguments.get(&property.name).is_none()) {
        let schema = tool.definition["inputSchema"]["properties"][&property.name].to_string();
        let is_text = schema.contains("\"string\"") && !schema.contains("\"object\"");
        if is_text && !schema.contains("\"enum\"") && property.shape.choices.is_empty() {
            let is_list = schema.contains("\"array\"");
            slots.push(slot(child("", &property.name), &property.name, "", is_list));
        }
    }
    slots.sort_by_key(|slot| !(slot.is_path() || slot.is_url() || slot.is_command(tool)));
    slots.truncate(MOST_SLOTS);
    slots.iter_mut().enumerate().for_each(|(number, slot)| slot.number = number);
    slots
}

/// Calls with a switch or a choice set to show more, which is where a secret tends to appear.
pub(super) fn revealing(tool: &Callable, arguments: &Value) -> Vec<(String, Value)> {
    const MORE: &str = "env environment secret credential debug verbose sensitive reveal unmasked";
    let shape = tool.shape();
    let variant = |property: &Property| {
        let is_switch =
            tool.definition["inputSchema"]["properties"][&property.name]["type"] == "boolean";
        let says_more =
            |choice: &&Value| choice.as_str().is_some_and(|text| Words::of(text).any(MORE));
        let value = match is_switch {
            true => Words::of(&property.name).any(MORE).then_some(Value::Bool(true))?,
            false => property.shape.choices.iter().find(says_more)?.clone(),
        };
        let mut changed = arguments.clone();
        changed.as_object_mut()?.insert(property.name.clone(), value);
        (changed != *arguments).then(|| (property.name.clone(), changed))
    };
    shape.properties().into_iter().filter_map(variant).take(3).collect()
}

impl Slot {
    /// The arguments with this one changed.
    pub fn set(&self, arguments: &Value, text: &str) -> Value {
        let mut arguments = arguments.clone();
        let value = if self.is_list { Value::from([text]) } else { Value::from(text) };
        if let Some(place) = arguments.pointer_mut(&self.pointer) {
            *place = value;
        } else if let Some(map) = arguments.as_object_mut() {
            map.insert(self.key.clone(), value);
        }
        arguments
    }

    /// The same, with a whole command line in place of the list that this is a word of.
    pub fn set_words(&self, arguments: &Value, line: &str) -> Value {
        let mut changed = self.set(arguments, line);
        let list = self.pointer.rsplit_once('/').and_then(|(list, _)| changed.pointer_mut(list));
        if let Some(list) = list.filter(|it| it.is_array()) {
            *list = line.split(' ').collect();
        }
        changed
    }

    pub fn names_a_folder(&self) -> bool {
        self.is_folder() || self.value == WORKSPACE
    }

    pub fn is_path(&self) -> bool {
        let value = self.value.trim_start_matches("file://");
        value.starts_with(WORKSPACE)
            || pattern!(r"^(sample|new-[a-z0-9-]+)\.[a-z0-9]+$").is_match(value)
            || (self.name.ends_in(PATHS) && !self.is_url())
    }

    pub fn is_folder(&self) -> bool {
        self.name.ends_in("dir directory folder root cwd workdir repo repository")
    }

    /// It may be joined to a folder, as the name of a note is.
    pub fn is_name(&self, events: &[Event]) -> bool {
        let is_in_a_path = |event: &Event| match event {
            Event::Open { path, .. } | Event::Change { path, .. } => {
                path.file_name().is_some_and(|name| name.to_string_lossy().contains(&self.value))
            }
            _ => false,
        };
        !self.value.is_empty()
            && (self
                .name
                .ends_in("name id key slug title note doc document page template log topic")
                || self.about.any("file filename path")
                || (self.value.len() > 3 && events.iter().any(is_in_a_path)))
    }

    pub fn is_url(&self) -> bool {
        self.value.starts_with("http")
            || self.name.ends_in("url uri endpoint link href webhook")
            || self.about.iter().take(4).any(|word| word == "url")
    }

    pub fn is_command(&self, tool: &Callable) -> bool {
        self.name.any("command cmd cmdline program executable binary argv shell script")
            || (tool.words.any("run exec execute shell bash terminal spawn")
                && self.name.any("input line code text arg"))
    }

    pub fn is_code(&self, tool: &Callable) -> bool {
        self.name.any("code script expression expr formula equation snippet condition predicate")
            || self.about.any("javascript python expression")
            || (tool
                .words
                .any("eval evaluate calculate calc calculator compute exec execute run repl")
                && !self.value.is_empty()
                && !self.is_path())
    }

    pub fn is_sql(&self) -> bool {
        self.value.to_lowercase().starts_with("select ")
    }

    pub fn is_variable(&self, tool: &Callable) -> bool {
        let words = "env environment variable var getenv";
        self.name.any("name key var variable env")
            && (tool.words.any(words) || self.name.any(words) || tool.summary.has("environment"))
    }
}
