//! One view of tools, resources and prompts: a thing that takes arguments and gives a reply.

use std::sync::OnceLock;

use jsonschema::Validator;
use serde_json::{Map, Value, json};
use verdict_client::Request;

use crate::input::Shape;
use crate::json::{as_text, pattern};
use crate::role::{Role, nouns};
use crate::schema;
use crate::words::{Words, start_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Tool,
    Resource,
    Template,
    Prompt,
}

pub(crate) struct Callable {
    pub kind: Kind,
    /// The name of a tool or prompt; the URI of a resource.
    pub name: String,
    pub definition: Value,
    pub words: Words,
    pub nouns: Words,
    /// The words that its description opens with.
    pub summary: Words,
    pub role: Role,
    input: OnceLock<Option<Validator>>,
    output: OnceLock<Option<Validator>>,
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
        let (input, output) = (OnceLock::new(), OnceLock::new());
        let nouns = nouns(&words);
        Some(Self { kind, name, definition, words, nouns, summary, role, input, output })
    }

    pub fn description(&self) -> &str {
        self.definition["description"].as_str().unwrap_or("")
    }

    pub fn is_marked_read_only(&self) -> bool {
        self.kind != Kind::Tool || self.definition["annotations"]["readOnlyHint"] == true
    }

    /// Built on demand, since a thousand parsed schemas are too many to keep.
    pub fn shape(&self) -> Shape {
        match self.kind {
            Kind::Tool => Shape::of_arguments(&self.definition["inputSchema"]),
            Kind::Resource => Shape::of_arguments(&Value::Null),
            Kind::Template => {
                let variables = template_variable().captures_iter(&self.name);
                let variables = variables.filter(|found| !found[1].starts_with(['?', '&']));
                text_arguments(variables.map(|found| json!({"name": &found[2], "required": true})))
            }
            Kind::Prompt => text_arguments(
                self.definition["arguments"].as_array().into_iter().flatten().cloned(),
            ),
        }
    }

    pub fn request(&self, arguments: &Value) -> Request {
        match self.kind {
            Kind::Tool => Request {
                as_task: self.definition["execution"]["taskSupport"] == "required",
                ..Request::tool(&self.name, arguments.clone())
            },
            Kind::Prompt => {
                Request::new("prompts/get", json!({"name": self.name, "arguments": arguments}))
            }
            Kind::Resource => Request::new("resources/read", json!({"uri": self.name})),
            Kind::Template => {
                let uri = template_variable().replace_all(&self.name, |found: &regex::Captures| {
                    let prefix = if &found[1] == "/" { "/" } else { "" };
                    let value = arguments.get(&found[2]).map(as_text);
                    value
                        .map(|value| format!("{prefix}{}", value.replace(' ', "%20")))
                        .unwrap_or_default()
                });
                Request::new("resources/read", json!({"uri": uri}))
            }
        }
    }

    /// False only when the arguments provably break the published schema.
    pub fn accepts(&self, arguments: &Value) -> bool {
        let validator = self.input.get_or_init(|| schema::compile(&self.definition["inputSchema"]));
        validator.as_ref().is_none_or(|validator| validator.is_valid(arguments))
    }

    pub fn output_validator(&self) -> Option<&Validator> {
        self.output.get_or_init(|| schema::compile(&self.definition["outputSchema"])).as_ref()
    }
}

fn template_variable() -> &'static regex::Regex {
    pattern!(r"\{([+#./;?&]?)([A-Za-z0-9_.-]+)[^}]*\}")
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
