//! Replies that say nothing, or always the same.

lexicon! {
    /// A verdict, which is often the same by chance.
    pattern YES_OR_NO = [r"(?i-u)^[ -~]{0,30}\b(?:true|false|yes|no)\b[ -/}]{0,3}$"];
    yes ["Is prime: false"]
    no ["No notes were found"]

    /// A UUID or a time.
    pattern STAMP = [
        r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z?",
        r"|(?-u:\b)1[0-9]{12}(?-u:\b)",
    ];
    yes ["at 2025-01-02T03:04:05Z", "1735787045000"]
    no ["version 1.2.3"]

    /// A request's number.
    pattern COUNTER = [
        r#"(?i-u)(?:call|request|req|ref|seq|trace)(?:_?id)?[": #]+[0-9a-f]*[0-9][0-9a-f]*"#,
    ];
    yes ["request_id: 4f2"]
    no ["requested by Ann"]

    /// The words of a bare nod.
    words ACKNOWLEDGEMENTS =
        "ok okay done success successful successfully completed complete operation request result \
        none null undefined n a na";
    yes ["Operation completed"]
    no ["Sunny"]

    /// Keys of an envelope, and not of what it holds.
    words BOOKKEEPING_KEYS =
        "success ok status limit offset page more cursor truncated took elapsed query operation";
    yes ["has_more"]
    no ["items"]

    /// Keys that count what was done.
    words CHANGE_COUNTS = "succeeded successful deleted removed updated affected change";
    yes ["rows_affected"]
    no ["total"]

    /// Keys that count or list what was not.
    words FAILURE_COUNTS = "failed error";
    yes ["errors"]
    no ["warnings"]

    /// It found or changed nothing, in lower case.
    pattern NOTHING_FOUND = [
        r"^[^a-z0-9]*(?:no |nothing |none |there (?:are|is) (?:currently )?no |you have no |0 [a-z])",
        r"|(?:found|returned|deleted|removed|updated|matched) 0 |no (?:[a-z]+ ){1,3}(?:found|yet)",
        r"|(?:^|: )(?:\[\]|\{\})$|^\(?(?:empty|no content|no output)\)?$|没有找到|沒有找到|暂无",
    ];
    yes ["no matches found", "deleted 0 rows"]
    no ["found 3 notes", "notes: one"]
}
