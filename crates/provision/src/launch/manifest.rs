//! What the `server.json` inside a package says about starting the server.

use verdict_report::server_json::ServerJson;

use super::recipe::Recipe;
use crate::settings::{example, is_a_bare_flag};

/// The required settings of the `server.json` inside a package, which can describe several.
pub(super) fn recipe(text: &str, name: &str) -> Option<Recipe> {
    let manifest = ServerJson::parse("server.json", text).ok()?;
    let on_stdio = || manifest.packages.iter().filter(|package| package.transport.is_stdio());
    let package = on_stdio()
        .find(|package| package.identifier == name)
        .or_else(|| on_stdio().find(|package| package.registry_type != "oci"))?;
    let arguments = package.package_arguments.iter().filter(|input| input.is_needed());
    let variables = package.environment_variables.iter().filter(|input| input.is_needed());
    let recipe = Recipe {
        source: "server.json",
        is_all_required: true,
        args: arguments
            .flat_map(|input| {
                input.words(if is_a_bare_flag(input) { String::new() } else { example(input) })
            })
            .collect(),
        env: variables.filter_map(|input| Some((input.name.clone()?, example(input)))).collect(),
        ..Recipe::default()
    };
    (!recipe.args.is_empty() || !recipe.env.is_empty()).then_some(recipe)
}
