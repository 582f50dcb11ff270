//! A `server.json` as a target: the package that it describes, or else its remote server.

use std::path::Path;

use verdict_report::server_json::{Input, Package, ServerJson, Transport, fill};
use verdict_report::{MAX_FILE_BYTES, read_text};
use verdict_text::pattern;

use super::error::{FORMS, quoted};
use super::invocation::Manifest;
use super::{Invocation, Target, TargetError, package, remote};

pub(super) fn read(file: &str, folder: &Path) -> Result<Invocation, TargetError> {
    let document = read_text(&folder.join(file), MAX_FILE_BYTES)
        .and_then(|text| ServerJson::parse(file, &text))
        .map_err(|error| {
            let message = format!("cannot read {}: {}", quoted(file), error.problem);
            TargetError::without_a_hint(message)
        })?;
    let mut packages: Vec<_> = document.packages.iter().collect();
    packages.sort_by_key(|package| {
        (!matches!(&*package.registry_type, "npm" | "pypi"), !package.transport.is_stdio())
    });
    let packages = packages.into_iter().map(|package| (of_package(package), Some(package)));
    let mut remotes: Vec<_> = document.remotes.iter().collect();
    remotes.sort_by_key(|remote| remote.kind == "sse");
    let mut first_error = None;
    for (read, package) in packages.chain(remotes.into_iter().map(|r| (of_remote(r), None))) {
        match read {
            Ok(invocation) => {
                let manifest = Manifest { file: file.to_owned(), package: package.cloned() };
                return Ok(Invocation { manifest: Some(Box::new(manifest)), ..invocation });
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| {
        let hint = "for a client's configuration, use `mcp-verdict audit FILE`";
        TargetError::about(file, "lists no `packages` and no `remotes`", hint)
    }))
}

fn of_package(declared: &Package) -> Result<Invocation, TargetError> {
    let name = declared.identifier.trim();
    let version = declared.version.as_deref().filter(|version| !version.is_empty());
    let spec = version.map_or(name.to_owned(), |version| format!("{name}@{version}"));
    let target = match declared.registry_type.trim().to_ascii_lowercase().as_str() {
        "npm" => package::npm(&spec)?,
        "pypi" => package::pypi(&spec)?,
        "mcpb" => {
            let hint = "download the .mcpb file, and check that";
            return Err(TargetError::new("its package is a bundle on the web", hint));
        }
        other => return Err(TargetError::about(other, "packages cannot be checked", FORMS)),
    };
    if !declared.is_in_usual_registry() {
        return Err(TargetError::new(
            "its package is in another registry, where the same name can be another package",
            format!("set npm_config_registry or UV_DEFAULT_INDEX, and check `{target}`"),
        ));
    }
    with_runtime_arguments(target.into(), declared)
}

impl Invocation {
    /// Started as a package of a `server.json` says, which is given as JSON.
    #[doc(hidden)]
    pub fn declared_as(self, package: &str) -> Result<Self, TargetError> {
        let package: Package = verdict_report::parse_json("--declared", package)
            .map_err(|error| TargetError::without_a_hint(error.to_string()))?;
        let invocation = with_runtime_arguments(self, &package)?;
        let manifest = Manifest { file: String::new(), package: Some(package) };
        Ok(Self { manifest: Some(Box::new(manifest)), ..invocation })
    }
}

fn with_runtime_arguments(
    mut invocation: Invocation,
    declared: &Package,
) -> Result<Invocation, TargetError> {
    let option = |flag: &'static str| {
        let named = declared.runtime_arguments.iter();
        named.filter(move |input| input.flag().as_deref() == Some(flag)).filter_map(Input::stated)
    };
    let Target::Pypi { extras, .. } = &mut invocation.target else { return Ok(invocation) };
    for from in option("--from") {
        if let Ok(Target::Pypi { extras: wanted, .. }) = package::pypi(&from) {
            extras.extend(wanted);
            extras.sort();
            extras.dedup();
        }
    }
    let (with, python) = (option("--with").collect(), option("--python").next());
    let invocation = Invocation { with, python, ..invocation };
    invocation.validate().map(|()| invocation)
}

fn of_remote(declared: &Transport) -> Result<Invocation, TargetError> {
    let unfilled = pattern!(r"\{[^{}]*\}");
    let template = declared.url.as_deref().unwrap_or_default();
    let url = fill(template, &declared.variables, |_, variable| variable.stated());
    if let Some(variable) = unfilled.find(&url) {
        let hint = "fill it in, and check the URL itself";
        return Err(TargetError::about(variable.as_str(), "in its URL has no default", hint));
    }
    // A header that needs the user's key is theirs to give.
    let header = |input: &Input| {
        let value = input.stated().filter(|value| !input.is_secret && !unfilled.is_match(value))?;
        Some(remote::parse_header(&format!("{}: {value}", input.name.as_ref()?)))
    };
    let headers = declared.headers.iter().filter_map(header).collect::<Result<_, _>>()?;
    Ok(Invocation { headers, ..remote::url(&url)?.into() })
}
