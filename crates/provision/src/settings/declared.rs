//! The settings that a `server.json` or a bundle's manifest declares.

use verdict_report::server_json::{Input, Package, fill};

use super::values;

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
            let Setting { value, is_ours } = match is_a_bare_flag(input) {
                true => Setting { value: String::new(), is_ours: false },
                false => setting(input),
            };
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
}

/// A named argument of which neither its entry nor its name suggests a value, such as `--stdio`.
pub(crate) fn is_a_bare_flag(input: &Input) -> bool {
    let says_nothing = input.stated().is_none()
        && input.value_hint.is_none()
        && input.format.is_none()
        && !input.is_secret;
    says_nothing && input.flag().is_some_and(|flag| values::is_a_switch(&flag))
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
        (Some(stated), _) if is_path || values::is_on_the_authors_machine(&stated) => {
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

pub(crate) fn example(input: &Input) -> String {
    input.stated().unwrap_or_else(|| {
        let hint = input.value_hint.as_deref().or(input.name.as_deref());
        let kind = if input.format.as_deref() == Some("filepath") { " path" } else { "" };
        format!("<{}{kind}>", hint.unwrap_or("value"))
    })
}
