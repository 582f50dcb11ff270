//! How a README lists tools, and how tools are named.

lexicon! {
    /// A name of several words, as tools have.
    pattern COMPOUND_NAME = ["[_-]|[a-z][A-Z]"];
    yes ["add_note", "addNote"]
    no ["notes"]

    /// A name that heads a list item, a heading or a table row: its marker, its quoting and the name.
    pattern LIST_ENTRY = [
        r"^(\s*(?:[-*+]|[0-9]+\.|#{2,6}|\|)\s*)(\*\*`|`|\*\*)?([A-Za-z][A-Za-z0-9_.-]*[A-Za-z0-9])(?:[`*(:]|\s*$|\s+[-–—|])",
    ];
    yes ["- `add_note`: adds", "### add_note"]
    no ["Call add_note to add"]

    /// Words that excuse a tool's absence.
    pattern NOT_A_PROMISE = [
        r"(?i-u)deprecat|remov(?:ed|al)|renamed|planned|roadmap|coming|future|todo|optional|opt-in|experimental|only|enable|requires|legacy|replac(?:ed|es)|alias|migrat|change ?log|prompt|resource",
    ];
    yes ["planned for later", "Deprecated"]
    no ["adds a note"]

    /// The number of a list item.
    pattern DIGITS = ["[0-9]+"];
    yes ["12. add"]
    no ["- add"]

    /// A name that every model API takes.
    pattern SAFE_TOOL_NAME = [r"^[A-Za-z0-9_.-]{1,128}$"];
    yes ["notes.add-one"]
    no ["add note"]
}
