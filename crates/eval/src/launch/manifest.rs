//! The settings that a `server.json` or a bundle's manifest declares.

use verdict_report::server_json::{Input, Package, ServerJson, fill};

use super::recipe::Recipe;
use super::{Launch, values};

/// The settings of a manifest that is itself the target. They apply to every launch.
#[derive(Debug, Clone, Default)]
pub(crate) struct Declared {
    pub source: &'static str,
    /// Each flag with its value, and each positional argument.
    pub args: Vec<Setting<Vec<String>>>,
    pub env: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Setting<T> {
    pub value: T,
    /// The manifest leaves it to the user, so we chose it.
    pub is_ours: bool,
}

impl Declared {
    pub fn of(package: &Package) -> Self {
        let argument = |input: &Input| {
            let Setting { value, is_ours } = setting(input);
            Setting { value: input.words(value), is_ours }
        };
        let variable = |input: &Input| Some((input.name.clone()?, setting(input).value));
        // The default of an optional setting is often what makes it serve HTTP where it says.
        let is_given = |input: &&Input| {
            input.is_needed()
                || (!package.transport.is_stdio()
                    && input.default.is_some()
                    && !input.is_secret
                    && input.format.as_deref() != Some("boolean"))
        };
        Self {
            source: "server.json",
            args: package.package_arguments.iter().filter(is_given).map(argument).collect(),
            env: package
                .environment_variables
                .iter()
                .filter(is_given)
                .filter_map(variable)
                .collect(),
        }
    }

    /// The user's arguments take the place of those that we chose, and their variables win.
    pub(super) fn add_to(&self, launch: &mut Launch, may_make_up: bool) {
        let users = std::mem::take(&mut launch.args);
        let is_usable = |value: &String| may_make_up || !values::is_dummy(value);
        let args = self.args.iter().filter(|arg| users.is_empty() || !arg.is_ours);
        let args = args.filter(|arg| arg.value.iter().all(is_usable));
        launch.add_args(args.flat_map(|arg| arg.value.clone()).collect(), self.source);
        for (name, value) in self.env.iter().filter(|(_, value)| is_usable(value)) {
            launch.add_variable(name, value.clone(), self.source);
        }
        launch.has_stand_ins |=
            launch.args.iter().chain(launch.env.values()).any(|value| values::is_stand_in(value));
        launch.args.extend(users);
    }
}

fn setting(input: &Input) -> Setting<String> {
    let Some(template) = &input.value else {
        let name = input.name.as_ref().or(input.value_hint.as_ref());
        return Setting { value: chosen(name.map_or("", String::as_str), input), is_ours: true };
    };
    let value = fill(template, &input.variables, |name, variable| Some(chosen(name, variable)));
    Setting { is_ours: value != *template, value }
}

fn chosen(name: &str, input: &Input) -> String {
    let is_path = input.format.as_deref() == Some("filepath");
    match (input.stated(), input.format.as_deref()) {
        (Some(stated), _) if is_path || stated.starts_with('~') || stated.contains("path/to") => {
            values::place_like(name, &stated, false).unwrap_or(stated)
        }
        (Some(stated), _) => stated,
        (None, _) if is_path => values::made_up(name, "<path>"),
        (None, _) if input.is_secret => values::made_up_for(name, true),
        (None, Some("boolean")) => "true".to_owned(),
        (None, Some("number")) if !name.to_lowercase().contains("port") => "10".to_owned(),
        (None, _) => values::made_up(name, &example(input)),
    }
}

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
        args: arguments.flat_map(|input| input.words(example(input))).collect(),
        env: variables.filter_map(|input| Some((input.name.clone()?, example(input)))).collect(),
        ..Recipe::default()
    };
    (!recipe.args.is_empty() || !recipe.env.is_empty()).then_some(recipe)
}

fn example(input: &Input) -> String {
    input.stated().unwrap_or_else(|| {
        let hint = input.value_hint.as_deref().or(input.name.as_deref());
        let kind = if input.format.as_deref() == Some("filepath") { " path" } else { "" };
        format!("<{}{kind}>", hint.unwrap_or("value"))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::check::Request;
    use crate::install::Program;
    use crate::target::Target;

    fn launch(users: &[&str], may_make_up: bool) -> Launch {
        let package = json!({
            "packageArguments": [
                {"type": "positional", "value": "serve"},
                {"type": "named", "name": "--root", "format": "filepath", "isRequired": true},
                {"type": "named", "name": "--colour", "default": "red"},
            ],
            "environmentVariables": [
                {"name": "ACME", "isSecret": true, "isRequired": true},
                {"name": "BASE", "value": "https://{zone}.example", "variables": {"zone": {"default": "eu"}}},
            ],
        });
        let mut request = Request::new(Target::Npm { name: "a".into(), version: None }.into());
        request.invocation.args = users.iter().map(|word| (*word).to_owned()).collect();
        let mut launch = Launch::of(&request, &Program { name: "a".into(), argv: Vec::new() });
        Declared::of(&serde_json::from_value(package).unwrap()).add_to(&mut launch, may_make_up);
        launch
    }

    #[test]
    fn fixed_settings_are_kept_and_required_ones_filled_in() {
        let launch = launch(&[], true);
        assert_eq!(launch.args, ["serve", "--root", "{workspace}"]);
        assert_eq!(json!(launch.env), json!({"ACME": values::DUMMY, "BASE": "https://eu.example"}));
        assert!(launch.has_stand_ins);
    }

    #[test]
    fn the_users_arguments_replace_ours_and_no_made_up_key_meets_a_real_service() {
        let launch = launch(&["--root", "/a"], false);
        assert_eq!(launch.args, ["serve", "--root", "/a"]);
        assert!(!launch.env.contains_key("ACME"));
    }
}
