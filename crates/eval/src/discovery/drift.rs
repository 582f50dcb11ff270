//! Finding the dependency whose newer version broke a server, by running it with an older one.

use std::collections::BTreeMap;

use verdict_provision::install::{self, Installed, Options};
use verdict_provision::launch::Launch;
use verdict_provision::target::{Target, normalize_pypi_name, split_npm_spec};
use verdict_record::Cure;

use crate::progress::{Progress, Reporter};
use crate::request::Request;

/// Each costs an install and a start.
const MOST_SUSPECTS: usize = 3;

pub(crate) struct Inquiry<'a> {
    pub request: &'a Request,
    pub options: &'a Options,
    pub installed: &'a Installed,
    pub launch: &'a Launch,
    pub progress: Reporter<'a>,
    pub can_start: &'a dyn Fn(&Installed, Launch) -> bool,
}

impl Inquiry<'_> {
    /// `output` is what the server printed as it failed.
    pub fn cure(&self, output: &str) -> Option<Cure> {
        let target = self.pinned_target().filter(|_| self.options.as_of.is_none())?;
        let today = versions(self.installed);
        let mut suspects: Vec<&String> =
            today.keys().filter(|name| **name != self.installed.subject.name).collect();
        if suspects.is_empty() {
            return None;
        }
        suspects.sort_by_cached_key(|name| std::cmp::Reverse(self.suspicion(name, output)));
        let mut tried = Vec::new();
        let mut attempt = |bounds: Vec<String>| {
            let is_new = !bounds.is_empty() && !tried.contains(&bounds);
            tried.push(bounds.clone());
            is_new.then(|| self.with_bounds(&target, bounds)).flatten()
        };

        // The likeliest suspect's last major version needs no dates from the registry.
        let first = suspects[0];
        let major = numbers(&today[first])[0];
        let guess =
            (major > 1 && self.suspicion(first, output) > 2).then(|| format!("{first}<{major}"));
        if let Some(cure) = attempt(guess.into_iter().collect()) {
            return Some(cure);
        }

        let released = install::release_date(&target).ok()??;
        (self.progress)(Progress::Step(format!("Trying its dependencies of {released}")));
        let then =
            self.install(&target, &Options { as_of: Some(released), ..self.options.clone() })?;
        let old = versions(&then);
        suspects.retain(|name| old.get(*name).is_some_and(|version| *version != today[*name]));
        if suspects.is_empty() || !self.starts(&then) {
            return None;
        }
        let is_leap = |name: &str| is_breaking(&old[name], &today[name]);
        suspects.sort_by_cached_key(|name| {
            std::cmp::Reverse(self.suspicion(name, output) + 3 * u8::from(is_leap(name)))
        });
        suspects.truncate(MOST_SUSPECTS);
        let bounds: Vec<_> =
            suspects.iter().map(|name| bound(name, &old[*name], &today[*name])).collect();
        let singly = bounds.iter().map(|bound| vec![bound.clone()]);
        singly.chain([bounds.clone()]).find_map(attempt).or_else(|| {
            Some(Cure {
                how: format!("with its dependencies as of {released}"),
                flags: format!("--as-of {released}"),
            })
        })
    }

    fn pinned_target(&self) -> Option<Target> {
        let mut target = self.request.invocation.target.clone();
        let (Target::Npm { version, .. } | Target::Pypi { version, .. }) = &mut target else {
            return None;
        };
        version.clone_from(&self.installed.subject.version);
        Some(target)
    }

    /// Higher for a dependency that the failure names, that is direct, or that speaks the protocol.
    fn suspicion(&self, name: &str, output: &str) -> u8 {
        let module = name.replace('-', "_");
        let mentions = [
            format!("site-packages/{module}/"),
            format!("node_modules/{name}/"),
            format!("'{module}."),
            format!("'{module}'"),
            format!("'{name}'"),
            format!("'{name}/"),
        ];
        let is_named = mentions.iter().any(|mention| output.contains(mention));
        let is_direct = self.installed.requirements.iter().any(|requirement| {
            let end = requirement.char_indices().skip(1).find(|(_, c)| "@<>=!~[;( ".contains(*c));
            let declared = &requirement[..end.map_or(requirement.len(), |(at, _)| at)];
            declared == name || normalize_pypi_name(declared) == name
        });
        let is_protocol = name.ends_with("mcp") || name.contains("modelcontextprotocol");
        2 * u8::from(is_named) + 2 * u8::from(is_direct) + u8::from(is_protocol)
    }

    fn with_bounds(&self, target: &Target, bounds: Vec<String>) -> Option<Cure> {
        let listed = |form: fn(&String) -> String, glue| {
            bounds.iter().map(form).collect::<Vec<_>>().join(glue)
        };
        let how = format!("with {}", listed(|bound| format!("`{bound}`"), " and "));
        (self.progress)(Progress::Step(format!("Trying it {how}")));
        let constraints = [&self.options.constraints[..], &bounds].concat();
        let installed = self.install(target, &Options { constraints, ..self.options.clone() })?;
        let flags = listed(|bound| format!("--constraint '{bound}'"), " ");
        self.starts(&installed).then_some(Cure { how, flags })
    }

    fn install(&self, target: &Target, options: &Options) -> Option<Installed> {
        let mut invocation = self.request.invocation.clone();
        invocation.target = target.clone();
        install::install_in(self.request.manner(), &invocation, options, &|_| {}).ok()
    }

    fn starts(&self, installed: &Installed) -> bool {
        let Ok(program) = installed.program(Some(&self.launch.program.name)) else { return false };
        let mut launch = self.launch.clone();
        launch.program = program.clone();
        (self.can_start)(installed, launch)
    }
}

fn versions(installed: &Installed) -> BTreeMap<String, String> {
    let split = |pin: &String| {
        let (name, version) = pin.split_once("==").or_else(|| {
            let (name, version) = split_npm_spec(pin);
            Some((name, version?))
        })?;
        Some((name.to_owned(), version.to_owned()))
    };
    installed.dependencies.iter().filter_map(split).collect()
}

fn numbers(version: &str) -> [u64; 2] {
    let mut parts =
        version.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    [parts.next().unwrap_or(0), parts.next().unwrap_or(0)]
}

fn is_breaking(old: &str, new: &str) -> bool {
    let (old, new) = (numbers(old), numbers(new));
    old[0] != new[0] || (old[0] == 0 && old[1] != new[1])
}

/// The loosest bound that keeps to the old version's series.
fn bound(name: &str, old: &str, new: &str) -> String {
    match (numbers(old), numbers(new)) {
        ([major, _], [newer, _]) if major < newer => format!("{name}<{}", major + 1),
        ([major, minor], [_, newer]) if minor < newer => format!("{name}<{major}.{}", minor + 1),
        _ => format!("{name}<={old}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_keeps_to_the_old_series() {
        assert_eq!(bound("a", "1.9.4", "2.0.1"), "a<2");
        assert_eq!(bound("a", "0.3.1", "0.5.0"), "a<0.4");
        assert_eq!(bound("@s/a", "1.2.3", "1.2.9"), "@s/a<=1.2.3");
    }
}
