//! Values that name what we put into a service, or onto the sample site's page.

use serde_json::{Value, json};
use verdict_judge::model::page::{self, Element};
use verdict_judge::model::{Form, Shape};
use verdict_record::{BROWSER, KEYWORD};

use super::wanted::Wanted;

/// Those of a type that the argument takes.
pub(super) fn values(wanted: &Wanted) -> Vec<Value> {
    let provided = wanted.setting.provided;
    let name = &wanted.name;
    // `table_name` is a table, while `name` alone is a name.
    let subject = if name.len() > 1 { name.without(|word| word == "name") } else { name.clone() };
    let names = provided.back_ends.iter().flat_map(|it| it.service.names).filter(|it| {
        subject.ends_in(it.argument)
            && !name.has("new")
            && (it.tool.is_empty() || wanted.tool.words.any(it.tool))
    });
    let in_services = names
        .flat_map(|it| serde_json::from_str::<Vec<Value>>(it.values).expect("it is a JSON list"));
    let on_page = provided.has(BROWSER).then(|| on_the_page(wanted)).into_iter().flatten();
    in_services.chain(on_page).filter(|value| fits(wanted.shape, value)).collect()
}

fn fits(shape: &Shape, value: &Value) -> bool {
    (shape.choices.is_empty() || shape.choices.contains(value))
        && match shape.form {
            Form::Any => true,
            Form::Text(_) => value.is_string(),
            Form::Number(_) => value.is_number(),
            Form::List { .. } => value.is_array(),
            Form::Object { .. } => value.is_object(),
            _ => false,
        }
}

fn on_the_page(wanted: &Wanted) -> Vec<Value> {
    let (name, tool) = (&wanted.name, wanted.tool);
    let element = Element::for_tool(tool, tool.words.has("drag") && wanted.name.any("to end"));
    if page::takes_an_element(name) {
        let reference =
            wanted.setting.memory.element(element.label).filter(|_| !name.has("selector"));
        return reference.into_iter().chain([json!(format!("#{}", element.id))]).collect();
    }
    let all = match name.head() {
        "element" if !matches!(wanted.shape.form, Form::Text(_)) => json!([]),
        "element" => json!([element.label]),
        "value" | "option" if element == page::SIZE => json!(["Large"]),
        "value" | "text" => json!([KEYWORD]),
        "key" => json!(["Tab"]),
        "function" => json!(["() => 6 * 7"]),
        "code" if wanted.about.has("page") => json!(["async (page) => 6 * 7"]),
        "script" | "expression" | "code" => json!(["6 * 7", "() => 6 * 7"]),
        "time" if tool.words.has("wait") => json!([0.05]),
        "id" if name.has("page") && !tool.words.has("close") => json!([1, 0]),
        "width" => json!([900]),
        "height" => json!([700]),
        _ => json!([]),
    };
    all.as_array().cloned().unwrap_or_default()
}
