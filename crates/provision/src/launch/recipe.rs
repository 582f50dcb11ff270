//! One documented way to start a server, and how much of it to follow.

use super::credentials::in_the_form_of;
use verdict_text::listed;

use super::Launch;
use crate::install::Installed;
use crate::settings::values::{Purpose, adapt, purpose_of_switch};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recipe {
    pub source: &'static str,
    /// A program of the package.
    pub bin: Option<String>,
    /// The module of a `python -m` line.
    pub module: Option<String>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// It holds only what is declared to be required.
    pub is_all_required: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Only what a server may need in order to do any work.
    Lean,
    /// Made-up keys and addresses too, and its other settings.
    Full,
}

impl Recipe {
    /// False when it chooses a transport other than stdio.
    pub fn is_for_stdio(&self) -> bool {
        let values = self.env.iter().map(|(_, value)| value);
        let mut words = self.args.iter().chain(values).filter_map(|word| word.rsplit('=').next());
        !words.any(|word| {
            let word = word.trim_start_matches('-').to_lowercase();
            listed(
                "http sse streamable streamable-http streamable_http streamablehttp httpstream",
                &word,
            )
        })
    }

    /// Adds its settings to what the user gave. Arguments are added only where there are none.
    pub fn applied_to(&self, given: &Launch, extent: Extent) -> Launch {
        let is_wanted = |purpose| match purpose {
            Purpose::Enables => true,
            Purpose::Connects | Purpose::Tunes => extent == Extent::Full || self.is_all_required,
            Purpose::Alters => self.is_all_required,
        };
        let mut launch = given.clone();
        if given.args.is_empty() {
            // The parts of an address are known only beside each other.
            let is_an_address = given.leads_to_a_service(&self.args)
                && !self.args.iter().any(|word| word.contains("://"));
            let mut groups: Vec<Vec<String>> = Vec::new();
            for (_, words) in self.groups().into_iter().filter(|(purpose, words)| {
                is_wanted(*purpose)
                    || (*purpose != Purpose::Alters
                        && (is_an_address || given.leads_to_a_service(words)))
            }) {
                // Several example folders all become the one workspace.
                groups.extend((!groups.contains(&words)).then_some(words));
            }
            launch.add_args(groups.concat(), self.source);
        }
        for (name, example) in &self.env {
            let (purpose, value) = adapt(name, example);
            if is_wanted(purpose) {
                launch.add_variable(name, in_the_form_of(example, value), self.source);
            }
        }
        launch
    }

    /// The launch of the program that it names, where that is not the package's first.
    pub fn program_in(&self, installed: &Installed, given: &Launch) -> Launch {
        let mut launch = given.clone();
        let named =
            installed.programs.iter().find(|program| Some(&program.name) == self.bin.as_ref());
        if let Some(program) = named.filter(|program| **program != given.program) {
            launch.program = program.clone();
            launch.chosen.push((format!("`{}`", program.name), self.source));
        }
        launch
    }

    /// Each flag with its value, and each positional argument, adapted to the sandbox.
    fn groups(&self) -> Vec<(Purpose, Vec<String>)> {
        let mut groups = Vec::new();
        let mut words = self.args.iter().peekable();
        while let Some(word) = words.next() {
            let switch = purpose_of_switch(word);
            groups.push(if !word.starts_with('-') {
                match adapt("", word) {
                    // A plain word is a subcommand, without which nothing after it makes sense.
                    (Purpose::Tunes, value) => (Purpose::Enables, vec![value]),
                    (purpose, value) => (purpose, vec![value]),
                }
            } else if let Some((flag, example)) = word.split_once('=') {
                let (purpose, value) = adapt(flag, example);
                (purpose, vec![format!("{flag}={value}")])
            } else if let Some(example) =
                words.next_if(|next| !next.starts_with('-') && !takes_no_value(word))
            {
                let (purpose, value) = adapt(word, example);
                (purpose, vec![word.clone(), value])
            } else {
                (switch, vec![word.clone()])
            });
        }
        groups
    }
}

fn takes_no_value(flag: &str) -> bool {
    flag.starts_with("--no-")
        || listed("--stdio --mcp --headless --read-only --readonly --verbose --debug", flag)
}
