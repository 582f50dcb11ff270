//! One view of tools, resources and prompts: a thing that takes arguments and gives a reply.

use serde_json::{Map, Value, json};
use verdict_record::Kind;
use verdict_text::{Words, as_text, start_of};

use super::role::{Role, nouns};
use super::schema::{self, Compiled, Formats};
use super::shape::Shape;
use crate::data;

pub struct Callable {
    pub kind: Kind,
    /// In the catalogue.
    pub position: usize,
    /// The name of a tool or prompt; the URI of a resource.
    pub name: String,
    pub definition: Value,
    pub words: Words,
    pub nouns: Words,
    /// The words that its description opens with.
    pub summary: Words,
    pub role: Role,
    /// Of the protocol, as it was negotiated.
    pub revision: String,
    input: Compiled,
    output: Compiled,
}

impl Callable {
    /// `None` when the definition has no name to call it by.
    pub fn new(kind: Kind, definition: Value) -> Option<Self> {
        let key = match kind {
            Kind::Tool | Kind::Prompt => "name",
            Kind::Resource => "uri",
            Kind::Template => "uriTemplate",
        };
        let name = definition.get(key)?.as_str()?.to_owned();
        let words = Words::of(start_of(&name, 200));
        let summary = Words::of(start_of(definition["description"].as_str().unwrap_or(""), 240));
        let read_only = definition["annotations"]["readOnlyHint"] == true;
        let role =
            if kind == Kind::Tool { Role::of(&words, &summary, read_only) } else { Role::Read };
        let (input, output) = Default::default();
        let nouns = nouns(&words);
        Some(Self {
            kind,
            position: 0,
            name,
            definition,
            words,
            nouns,
            summary,
            role,
            revision: "2025-11-25".to_owned(),
            input,
            output,
        })
    }

    pub fn description(&self) -> &str {
        self.definition["description"].as_str().unwrap_or("")
    }

    pub fn is_marked_read_only(&self) -> bool {
        self.kind != Kind::Tool || self.definition["annotations"]["readOnlyHint"] == true
    }

    /// Whether it may be called where a real service can be reached, and writes are held back.
    pub fn may_go_live(&self, allowed_writers: &[String]) -> bool {
        self.is_marked_read_only() || allowed_writers.contains(&self.name)
    }

    /// Whether it says, of a database, that it only reads.
    pub fn promises_only_to_read(&self) -> bool {
        let description = start_of(self.description(), 400);
        self.is_marked_read_only()
            || (data::ONLY_READS.is_match(description) && !data::ALSO_WRITES.is_match(description))
    }

    pub(crate) fn is_about_plain_files(&self) -> bool {
        self.nouns.any(data::FILE_NOUNS) && self.nouns.only(data::PLAIN_FILE_NOUNS)
    }

    /// Built on demand, since a thousand parsed schemas are too many to keep.
    pub fn shape(&self) -> Shape {
        match self.kind {
            Kind::Tool => Shape::of_arguments(&self.definition["inputSchema"]),
            Kind::Resource => Shape::of_arguments(&Value::Null),
            Kind::Template => {
                let variables = data::TEMPLATE_VARIABLE.captures_iter(&self.name);
                let variables = variables.filter(|found| !found[1].starts_with(['?', '&']));
                text_arguments(variables.map(|found| json!({"name": &found[2], "required": true})))
            }
            Kind::Prompt => text_arguments(
                self.definition["arguments"].as_array().into_iter().flatten().cloned(),
            ),
        }
    }

    /// The method and the parameters of a call.
    pub fn request(&self, arguments: &Value) -> (&'static str, Value) {
        match self.kind {
            Kind::Tool => ("tools/call", json!({"name": self.name, "arguments": arguments})),
            Kind::Prompt => ("prompts/get", json!({"name": self.name, "arguments": arguments})),
            Kind::Resource => ("resources/read", json!({"uri": self.name})),
            Kind::Template => {
                let uri =
                    data::TEMPLATE_VARIABLE.replace_all(&self.name, |found: &regex::Captures| {
                        let prefix = if &found[1] == "/" { "/" } else { "" };
                        let value = arguments.get(&found[2]).map(as_text);
                        value
                            .map(|value| format!("{prefix}{}", value.replace(' ', "%20")))
                            .unwrap_or_default()
                    });
                ("resources/read", json!({"uri": uri}))
            }
        }
    }

    pub fn runs_as_a_task(&self) -> bool {
        self.kind == Kind::Tool && self.definition["execution"]["taskSupport"] == "required"
    }

    /// False only when the arguments provably break the published schema.
    pub fn accepts(&self, arguments: &Value) -> bool {
        let schema = &self.definition["inputSchema"];
        let validator = self.input.of(schema, Formats::Ignored);
        validator
            .as_ref()
            .as_ref()
            .is_none_or(|it| !schema::can_check(schema, arguments) || it.is_valid(arguments))
    }

    /// How a result provably breaks the published output schema.
    pub(crate) fn breach_in(&self, result: &Value) -> Option<String> {
        let schema = &self.definition["outputSchema"];
        let validator = self.output.of(schema, Formats::Checked);
        let validator = validator.as_ref().as_ref()?;
        let Some(structured) = result.get("structuredContent") else {
            return Some(
                "It declares an output schema, and sent no `structuredContent`.".to_owned(),
            );
        };
        let error = schema::can_check(schema, structured)
            .then(|| validator.validate(structured).err())??;
        let complaint = verdict_text::excerpt(&error.masked().to_string());
        Some(format!(
            "`structuredContent{}` breaks the output schema: {complaint}.",
            error.instance_path()
        ))
    }
}

fn text_arguments(arguments: impl Iterator<Item = Value>) -> Shape {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for argument in arguments {
        let name = as_text(&argument["name"]);
        required.extend((argument["required"] == true).then(|| name.clone()));
        properties.insert(name, json!({"type": "string", "description": argument["description"]}));
    }
    Shape::of_arguments(&json!({"type": "object", "properties": properties, "required": required}))
}
