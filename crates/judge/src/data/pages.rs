//! What browser servers call their jobs, and how they show a page.

lexicon! {
    /// It opens a URL in the present page.
    words NAVIGATING_VERBS = "navigate goto visit go";
    yes ["browser_navigate"]
    no ["browser_click"]

    /// It puts text into a field.
    words TYPING_VERBS = "type fill input enter";
    yes ["fill_form"]
    no ["click"]

    /// It holds what is to be typed.
    words TYPED_ARGUMENTS = "text value";
    yes ["text"]
    no ["selector"]

    /// It is about a whole site, and may begin at its top.
    phrases WHOLE_SITE = ["domain", "sitemap"];
    yes ["Crawl a domain"]
    no ["Fetch a page"]

    /// It takes an element.
    words ELEMENT_ARGUMENTS = "ref uid target selector locator";
    yes ["startRef"]
    no ["text"]

    /// The reference in a line of a snapshot.
    pattern ELEMENT_REFERENCE = [r"(?:\[ref=|(?-u:\b)uid=)([A-Za-z0-9_-]+)"];
    yes ["- button \"Save\" [ref=e7]"]
    no ["- button \"Save\""]

    /// The label of a control, in a line of a snapshot.
    pattern CONTROL = [r#"(?-u:\b)(?:textbox|combobox|checkbox|button|link) "([^"]{1,40})""#];
    yes ["uid=1_7 textbox \"Name\""]
    no ["heading \"Name\""]

    /// It returns what a page says.
    words PAGE_READERS = "snapshot content text html markdown console";
    yes ["take_snapshot"]
    no ["take_screenshot"]

    /// It returns the page at a URL.
    words FETCHING_VERBS = "fetch scrape read get extract download crawl browse convert";
    yes ["fetch_markdown"]
    no ["send_webhook"]
}
