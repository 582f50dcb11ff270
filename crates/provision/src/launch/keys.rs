//! Giving a launch made-up keys, and marking them so that they can be watched.

use verdict_text::{Words, listed, start_of};

use super::command::Launch;
use super::credentials::{files_in, in_the_form_of, is_a_credential, variables_in};
use super::readme::MOST_BYTES;
use super::recipe::Recipe;
use crate::install::Installed;
use crate::settings::values::{DUMMY, adapt};

impl Launch {
    /// With the keys of this example that bear the server's own name. It would do little without them.
    pub fn with_own_keys(mut self, recipe: &Recipe, installed: &Installed) -> Self {
        let name =
            Words::of(&installed.subject.name).without(|word| listed("mcp server api", word));
        let is_its_own = |variable: &str| Words::of(variable).shared_with(&name) > 0;
        for (variable, example) in
            recipe.env.iter().filter(|(it, _)| is_a_credential(it) && is_its_own(it))
        {
            self.add_variable(
                variable,
                in_the_form_of(example, adapt(variable, example).1),
                recipe.source,
            );
        }
        self
    }

    /// With every key that these complaints name, or else that its README does, and its credential files.
    pub fn with_named_keys(mut self, complaints: &str, installed: &Installed) -> Self {
        let readme = start_of(installed.readme.as_deref().unwrap_or_default(), MOST_BYTES);
        let (text, source) = match variables_in(complaints).is_empty() {
            true => (readme, "the README"),
            false => (complaints, "its error message"),
        };
        for name in variables_in(text) {
            self.add_variable(name, DUMMY.to_owned(), source);
        }
        self.with_credential_files(installed)
    }

    /// With those in the home folder that its README names.
    pub fn with_credential_files(mut self, installed: &Installed) -> Self {
        for path in files_in(start_of(installed.readme.as_deref().unwrap_or_default(), MOST_BYTES))
        {
            self.add_file(path.to_owned(), "the README");
        }
        self
    }

    /// With `marker`'s text, by the name of the setting, in place of each made-up key.
    pub(crate) fn with_marked_keys(&self, mut marker: impl FnMut(&str) -> String) -> Self {
        let mut launch = self.clone();
        let mut mark = |name: &str, value: &mut String| {
            if value.contains(DUMMY) {
                *value = value.replace(DUMMY, &marker(name));
            }
        };
        launch
            .env
            .iter_mut()
            .filter(|(name, _)| is_a_credential(name))
            .for_each(|(name, it)| mark(name, it));
        // One in the workspace is there for any tool to read.
        launch
            .files
            .iter_mut()
            .filter(|(path, _)| path.starts_with("~/"))
            .for_each(|(path, it)| mark(path, it));
        for (at, word) in self.args.iter().enumerate() {
            let flag = word
                .split_once('=')
                .map(|(flag, _)| flag)
                .or(self.args[..at].last().map(String::as_str));
            if let Some(flag) = flag.filter(|it| it.starts_with('-') && is_a_credential(it)) {
                mark(flag, &mut launch.args[at]);
            }
        }
        launch
    }
}
