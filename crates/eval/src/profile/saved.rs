//! Values that one example saves from its reply for the arguments of later ones.

use std::collections::BTreeMap;

use regex::{Captures, Regex, RegexBuilder};
use serde_json::Value;
use verdict_text::{as_text, edit_leaves, embedded, pattern, strings};

/// Where in a reply a value is.
#[derive(Debug, Clone)]
pub(crate) enum Finder {
    Pointer(String),
    Pattern(Regex),
}

impl Finder {
    pub fn parse(text: &str) -> Option<Self> {
        const MOST_BYTES: usize = 1 << 20;
        let pattern = RegexBuilder::new(text).size_limit(MOST_BYTES).build().ok();
        match pattern.filter(|pattern| pattern.captures_len() == 2) {
            Some(pattern) => Some(Self::Pattern(pattern)),
            None => text.starts_with('/').then(|| Self::Pointer(text.to_owned())),
        }
    }

    fn find(&self, structured: Option<&Value>, text: &str) -> Option<Value> {
        match self {
            Self::Pointer(pointer) => {
                let documents = embedded(text);
                let found = structured.into_iter().chain(&documents);
                found.filter_map(|one| one.pointer(pointer)).find(|one| !one.is_null()).cloned()
            }
            Self::Pattern(pattern) => Some(pattern.captures(text)?.get(1)?.as_str().into()),
        }
    }
}

/// What the examples have saved from one process.
#[derive(Debug, Clone, Default)]
pub(crate) struct Saved(BTreeMap<String, Value>);

impl Saved {
    /// A value that the reply lacks is forgotten, so that an older one cannot pass for it.
    pub fn take(
        &mut self,
        finders: &BTreeMap<String, Finder>,
        structured: Option<&Value>,
        text: &str,
    ) {
        for (name, finder) in finders {
            match finder.find(structured, text) {
                Some(value) => self.0.insert(name.clone(), value),
                None => self.0.remove(name),
            };
        }
    }

    pub fn forget(&mut self, finders: &BTreeMap<String, Finder>) {
        self.0.retain(|name, _| !finders.contains_key(name));
    }

    /// `None` when one of the `names` has no value.
    pub fn fill(&self, arguments: &Value, names: &[String]) -> Option<Value> {
        let values = names.iter().map(|name| Some((name.as_str(), self.0.get(name)?)));
        let values: BTreeMap<&str, &Value> = values.collect::<Option<_>>()?;
        let mut arguments = arguments.clone();
        edit_leaves(&mut arguments, &mut |_, leaf| {
            let Some(text) = leaf.as_str() else { return };
            let whole = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            let in_text = |found: &Captures| {
                values.get(&found[1]).map_or_else(|| found[0].to_owned(), |value| as_text(value))
            };
            *leaf = match whole.and_then(|name| values.get(name)) {
                Some(value) => (*value).clone(),
                None => placeholder().replace_all(text, in_text).into_owned().into(),
            };
        });
        Some(arguments)
    }
}

fn placeholder() -> &'static Regex {
    pattern!(r"\{([A-Za-z0-9_-]+)\}")
}

pub(super) fn is_a_name(name: &str) -> bool {
    name != "workspace" && pattern!(r"^[A-Za-z_][A-Za-z0-9_-]*$").is_match(name)
}

/// The words in braces in a value's texts.
pub(super) fn names_in(value: &Value) -> impl Iterator<Item = String> {
    strings(value)
        .flat_map(|text| placeholder().captures_iter(text))
        .map(|found| found[1].to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn finders(finder: &str) -> BTreeMap<String, Finder> {
        [("id".to_owned(), Finder::parse(finder).unwrap())].into()
    }

    #[test]
    fn a_value_alone_keeps_its_type_and_other_braces_stay() {
        let mut saved = Saved::default();
        saved.take(&finders("/notes/0/id"), None, r#"Made: {"notes": [{"id": 7}]}"#);
        let arguments = json!({"id": "{id}", "paths": ["notes/{id}.{kind}"]});
        assert_eq!(
            saved.fill(&arguments, &["id".to_owned()]),
            Some(json!({"id": 7, "paths": ["notes/7.{kind}"]}))
        );
    }

    #[test]
    fn a_reply_without_the_value_leaves_none() {
        let (mut saved, finders) = (Saved::default(), finders(r"/notes/(\w+)"));
        let filled = |saved: &Saved| saved.fill(&json!(["{id}"]), &["id".to_owned()]);
        saved.take(&finders, None, "See /notes/abc");
        assert_eq!(filled(&saved), Some(json!(["abc"])));
        saved.take(&finders, None, "Done");
        assert_eq!(filled(&saved), None);
    }
}
