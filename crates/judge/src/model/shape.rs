//! A JSON Schema boiled down to what is needed to make a value for it.

use serde_json::{Map, Value};
use verdict_text::start_of;

use super::cost;
use super::schema::follow;

#[derive(Debug, Clone, Default)]
pub struct Shape {
    pub form: Form,
    pub description: String,
    /// The only values allowed, where the schema lists them.
    pub choices: Vec<Value>,
    pub default: Option<Value>,
    pub examples: Vec<Value>,
}

#[derive(Debug, Clone, Default)]
pub enum Form {
    #[default]
    Any,
    Null,
    Boolean,
    Number(Bounds),
    Text(TextRules),
    List {
        leading: Vec<Shape>,
        item: Box<Shape>,
        fewest: usize,
        most: usize,
    },
    /// With no properties it is free-form, and `values` describes what it maps to.
    Object {
        properties: Vec<Property>,
        values: Option<Box<Shape>>,
    },
    Either(Vec<Shape>),
}

#[derive(Debug, Clone)]
pub struct Property {
    pub name: String,
    pub required: bool,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Bounds {
    pub whole: bool,
    pub lowest: Option<f64>,
    pub highest: Option<f64>,
    pub step: Option<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct TextRules {
    pub format: String,
    pub pattern: Option<String>,
    pub shortest: usize,
    pub longest: Option<usize>,
}

type Node = Map<String, Value>;

/// Bounds on a schema that refers to itself or is simply huge.
const DEEPEST: usize = 9;
const MOST_NODES: usize = 4000;
const MOST_BYTES: usize = 8 << 20;
const MOST_PROPERTIES: usize = 500;

impl Shape {
    /// The arguments of a call are an object, whatever the schema says.
    pub fn of_arguments(schema: &Value) -> Self {
        let shape =
            Reader { root: schema, nodes: 0, bytes: 0, followed: Vec::new() }.shape(schema, 0);
        match shape.form {
            Form::Object { .. } | Form::Either(_) => shape,
            _ => Self::with_form(Form::Object { properties: Vec::new(), values: None }),
        }
    }

    pub fn with_form(form: Form) -> Self {
        Self { form, ..Self::default() }
    }

    /// The properties of an object, or of each object that it may be.
    pub fn properties(&self) -> Vec<&Property> {
        match &self.form {
            Form::Object { properties, .. } => properties.iter().collect(),
            Form::Either(variants) => variants.iter().flat_map(Self::properties).collect(),
            _ => Vec::new(),
        }
    }
}

struct Reader<'a> {
    root: &'a Value,
    nodes: usize,
    /// Of all that was copied out of the schema.
    bytes: usize,
    /// The references that led to the node being read.
    followed: Vec<String>,
}

impl Reader<'_> {
    fn shape(&mut self, schema: &Value, depth: usize) -> Shape {
        let followed = self.followed.len();
        let node = self.flatten(schema, 0);
        let shape = self.read(node, depth);
        self.followed.truncate(followed);
        shape
    }

    /// The node with its `$ref` and `allOf` merged in.
    fn flatten(&mut self, schema: &Value, hops: usize) -> Node {
        self.nodes += 1;
        let Some(own) = schema
            .as_object()
            .filter(|_| hops < DEEPEST && self.nodes < MOST_NODES && self.bytes < MOST_BYTES)
        else {
            return Node::new();
        };
        let mut node = Node::new();
        if let Some(reference) = own.get("$ref").and_then(Value::as_str)
            && self.followed.iter().filter(|earlier| *earlier == reference).count() < 2
            && let Some(target) = follow(self.root, reference)
        {
            self.followed.push(reference.to_owned());
            node = self.flatten(target, hops + 1);
        }
        for part in list(own, "allOf") {
            merge(&mut node, self.flatten(part, hops + 1));
        }
        let plain = own
            .iter()
            .filter(|(key, _)| !matches!(key.as_str(), "$ref" | "allOf" | "$defs" | "definitions"));
        let plain = plain.filter(|(_, value)| self.can_copy(value));
        merge(&mut node, plain.map(|(key, value)| (key.clone(), value.clone())).collect());
        node
    }

    fn can_copy(&mut self, value: &Value) -> bool {
        self.bytes += cost::of_value(value);
        self.bytes < MOST_BYTES
    }

    fn read(&mut self, mut node: Node, depth: usize) -> Shape {
        let variants = take_variants(&mut node);
        let form = if depth > DEEPEST {
            Form::Any
        } else if variants.is_empty() {
            self.form(&node, depth)
        } else {
            let mut shapes = self.variants(&variants, &node, depth);
            match shapes.len() {
                0 => Form::Null,
                1 => return shapes.remove(0),
                _ => Form::Either(shapes),
            }
        };
        let is_small = |value: &&Value| cost::of_value(value) < 16 << 10;
        let constant = node.get("const").into_iter();
        let choices = constant.chain(list(&node, "enum")).filter(|choice| !choice.is_null());
        let description = node.get("description").and_then(Value::as_str).unwrap_or("");
        Shape {
            form,
            description: start_of(description, 4000).to_owned(),
            choices: choices.take(200).filter(is_small).cloned().collect(),
            default: node.get("default").filter(|value| !value.is_null()).filter(is_small).cloned(),
            examples: list(&node, "examples")
                .iter()
                .chain(node.get("example"))
                .take(8)
                .filter(is_small)
                .cloned()
                .collect(),
        }
    }

    fn variants(&mut self, variants: &[Value], shared: &Node, depth: usize) -> Vec<Shape> {
        let followed = self.followed.len();
        let read = |variant: &Value| {
            (self.bytes < MOST_BYTES && shared.values().all(|value| self.can_copy(value)))
                .then_some(())?;
            let mut node = shared.clone();
            merge(&mut node, self.flatten(variant, 0));
            let is_void =
                node.get("not").is_some_and(|not| not.as_object().is_some_and(Map::is_empty));
            let shape = self.read(node, depth + 1);
            self.followed.truncate(followed);
            (!is_void && !matches!(shape.form, Form::Null)).then_some(shape)
        };
        variants.iter().take(24).filter_map(read).collect()
    }

    fn form(&mut self, node: &Node, depth: usize) -> Form {
        let count = |key| node.get(key).and_then(Value::as_u64).map(|n| n.min(20_000) as usize);
        let text = |key| node.get(key).and_then(Value::as_str).map(str::to_owned);
        match type_of(node) {
            "null" => Form::Null,
            "boolean" => Form::Boolean,
            "integer" => Form::Number(bounds(node, true)),
            "number" => Form::Number(bounds(node, false)),
            "string" => Form::Text(TextRules {
                format: text("format").or_else(|| text("contentEncoding")).unwrap_or_default(),
                pattern: text("pattern").filter(|pattern| cost::of_pattern(pattern).is_some()),
                shortest: count("minLength").unwrap_or(0),
                longest: count("maxLength"),
            }),
            "array" => {
                let leading = list(node, "prefixItems").iter().chain(list(node, "items"));
                Form::List {
                    leading: leading
                        .take(MOST_PROPERTIES)
                        .map(|item| self.shape(item, depth + 1))
                        .collect(),
                    item: Box::new(
                        self.shape(node.get("items").unwrap_or(&Value::Null), depth + 1),
                    ),
                    fewest: count("minItems").unwrap_or(0).min(100),
                    most: count("maxItems").unwrap_or(usize::MAX),
                }
            }
            "object" => self.object(node, depth),
            _ => Form::Any,
        }
    }

    fn object(&mut self, node: &Node, depth: usize) -> Form {
        let required: Vec<&str> =
            list(node, "required").iter().filter_map(Value::as_str).take(MOST_PROPERTIES).collect();
        let mut properties = Vec::new();
        for (name, schema) in node
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
            .take(MOST_PROPERTIES)
        {
            if *schema != false {
                let (required, shape) =
                    (required.contains(&name.as_str()), self.shape(schema, depth + 1));
                properties.push(Property { name: name.clone(), required, shape });
            }
        }
        for name in required {
            if !properties.iter().any(|property| property.name == name) {
                properties.push(Property {
                    name: name.to_owned(),
                    required: true,
                    shape: Shape::default(),
                });
            }
        }
        let values = node.get("additionalProperties").filter(|schema| schema.is_object());
        Form::Object {
            properties,
            values: values.map(|schema| Box::new(self.shape(schema, depth + 1))),
        }
    }
}

fn list<'a>(node: &'a Node, key: &str) -> &'a [Value] {
    node.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn take_variants(node: &mut Node) -> Vec<Value> {
    if let Some(Value::Array(variants)) = node.remove("anyOf").or_else(|| node.remove("oneOf")) {
        return variants;
    }
    list(node, "type").iter().map(|name| serde_json::json!({"type": name})).collect()
}

fn type_of(node: &Node) -> &str {
    let implied = [
        ("properties", "object"),
        ("items", "array"),
        ("pattern", "string"),
        ("minimum", "number"),
    ];
    node.get("type").and_then(Value::as_str).unwrap_or_else(|| {
        implied.iter().find(|(key, _)| node.contains_key(*key)).map_or("", |(_, name)| name)
    })
}

fn bounds(node: &Node, whole: bool) -> Bounds {
    let number = |key| node.get(key).and_then(Value::as_f64);
    let margin = if whole { 1.0 } else { 0.01 };
    Bounds {
        whole,
        lowest: number("exclusiveMinimum").map(|limit| limit + margin).or(number("minimum")),
        highest: number("exclusiveMaximum").map(|limit| limit - margin).or(number("maximum")),
        step: number("multipleOf").filter(|step| *step > 0.0),
    }
}

fn merge(into: &mut Node, from: Node) {
    for (key, value) in from {
        match (key.as_str(), into.get_mut(&key), value) {
            ("required", Some(Value::Array(names)), Value::Array(more)) => names.extend(more),
            ("properties", Some(Value::Object(properties)), Value::Object(more)) => {
                for (name, schema) in more {
                    match (properties.get_mut(&name), schema) {
                        (Some(Value::Object(known)), Value::Object(extra)) => merge(known, extra),
                        (_, schema) => _ = properties.insert(name, schema),
                    }
                }
            }
            (_, _, value) => _ = into.insert(key, value),
        }
    }
}
