//! The required settings that a `server.json` declares.

use serde_json::Value;

use super::recipe::Recipe;
use crate::json::as_text;

/// `name` is the package's; a manifest can describe several.
pub(super) fn recipe(text: &str, name: &str) -> Option<Recipe> {
    let manifest: Value = verdict_report::parse_json("server.json", text).ok()?;
    let packages = manifest["packages"].as_array()?;
    let on_stdio = || {
        packages.iter().filter(|package| {
            package["transport"]["type"].as_str().is_none_or(|kind| kind == "stdio")
        })
    };
    let package =
        on_stdio().find(|package| field(package, "identifier", "name") == name).or_else(|| {
            on_stdio().find(|package| field(package, "registryType", "registry_type") != "oci")
        })?;
    let needed = |camel, snake| {
        let inputs = field(package, camel, snake).as_array().into_iter().flatten();
        inputs.filter(|input| {
            field(input, "isRequired", "is_required") == true || !input["value"].is_null()
        })
    };
    let mut recipe = Recipe { source: "server.json", is_all_required: true, ..Recipe::default() };
    for argument in needed("packageArguments", "package_arguments") {
        let flag = argument["name"].as_str().filter(|_| argument["type"] == "named");
        recipe.args.extend(flag.map(|flag| match flag.starts_with('-') {
            true => flag.to_owned(),
            false => format!("--{flag}"),
        }));
        if flag.is_none() || argument["format"] != "boolean" {
            recipe.args.push(example(argument));
        }
    }
    for variable in needed("environmentVariables", "environment_variables") {
        recipe.env.push((as_text(&variable["name"]), example(variable)));
    }
    (!recipe.args.is_empty() || !recipe.env.is_empty()).then_some(recipe)
}

/// Older manifests spell their keys in snake case.
fn field<'a>(value: &'a Value, camel: &str, snake: &str) -> &'a Value {
    value.get(camel).unwrap_or(&value[snake])
}

fn example(input: &Value) -> String {
    let given = [&input["value"], &input["default"], &input["choices"][0]];
    given.into_iter().find(|value| !value.is_null()).map(as_text).unwrap_or_else(|| {
        let hint = field(input, "valueHint", "value_hint").as_str().or(input["name"].as_str());
        let kind = if input["format"] == "filepath" { " path" } else { "" };
        format!("<{}{kind}>", hint.unwrap_or("value"))
    })
}
