//! The elements of a web page, as a browser server's snapshot names them.

use verdict_text::Words;

use super::callable::Callable;
use crate::data;

/// One on the sample site's pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    /// As a snapshot shows it.
    pub label: &'static str,
    /// In the page.
    pub id: &'static str,
}

pub const NAME: Element = Element { label: "Name", id: "name" };
pub const SIZE: Element = Element { label: "Size", id: "size" };
pub const GIFT: Element = Element { label: "Gift", id: "gift" };
pub const PHOTO: Element = Element { label: "Photo", id: "photo" };
pub const SAVE: Element = Element { label: "Save", id: "save" };
pub const OTHER: Element = Element { label: "Other", id: "other" };
/// It opens a dialog.
pub const ASK: Element = Element { label: "Ask", id: "ask" };

impl Element {
    /// The one whose role suits a tool. `is_second` is for the far end of a drag.
    pub fn for_tool(tool: &Callable, is_second: bool) -> Self {
        let is = |words| tool.words.any(words);
        match () {
            () if is_second => OTHER,
            () if is(data::TYPING_VERBS) => NAME,
            () if is("select") => SIZE,
            () if is("check") || is("uncheck") => GIFT,
            () if is("upload") => PHOTO,
            () => SAVE,
        }
    }
}

/// Each element's label and reference, from lines such as `textbox "Name" [ref=e7]` or `uid=1_7 textbox "Name"`.
pub fn references(snapshot: &str) -> impl Iterator<Item = (&str, &str)> {
    snapshot.lines().take(300).filter_map(|line| {
        let reference = data::ELEMENT_REFERENCE.captures(line)?.get(1)?.as_str();
        Some((data::CONTROL.captures(line)?.get(1)?.as_str().trim(), reference))
    })
}

/// Whether an argument takes an element, as a reference or a selector.
pub fn takes_an_element(name: &Words) -> bool {
    name.ends_in(data::ELEMENT_ARGUMENTS)
}

pub fn navigates(tool: &Callable) -> bool {
    tool.words.any(data::NAVIGATING_VERBS)
        && tool.shape().properties().iter().any(|it| Words::of(&it.name).ends_in("url"))
}

#[cfg(test)]
mod tests {
    use super::references;

    #[test]
    fn controls_are_found_in_both_notations() {
        let snapshot = "- heading \"Name\" [ref=e2]\n- textbox \"Name\" [ref=f1e7]\nuid=1_9 button \"Save \"\nuid=1_3 StaticText \"Size\"";
        assert_eq!(references(snapshot).collect::<Vec<_>>(), [("Name", "f1e7"), ("Save", "1_9")]);
    }
}
