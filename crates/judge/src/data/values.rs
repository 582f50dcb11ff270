//! Ids, names and paths in replies and arguments.

lexicon! {
    /// Keys whose value is the version of a thing.
    words HASH_KEYS = "hash checksum etag";
    yes ["file_hash"]
    no ["hashtag"]

    /// An id after its label: the noun before it, the label and the id.
    pattern LABELLED_ID = [
        r#"(?:([A-Za-z]+)[ _*(]+)?(?-u:\b)((?i-u:id|pid|uuid|handle|token|key|hash|sha|commit|ref))"#,
        r#"(?-u:\b)[*`'"]*(?:[:=#：]| is)?[ *`'"(\[#]*([A-Za-z0-9][A-Za-z0-9_.:/-]*[A-Za-z0-9]|[0-9])"#,
    ];
    yes ["Task ID: a1b2c3", "started with PID 412"]
    no ["a rapid answer"]

    /// A UUID, a hash, a prefixed id or a number after a noun.
    pattern ID_LIKE = [
        r"(?:([A-Za-z]+):? +['`\x22(]?)?(?-u:\b)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{7,64}",
        r"|[A-Za-z]{1,12}[-_][A-Za-z0-9_-]*[0-9][A-Za-z0-9_-]*)(?-u:\b)|([A-Za-z]+) (?:#|no\. )?([0-9]{1,9})(?-u:\b)|#([0-9]+)",
    ];
    yes ["saved as note_17", "Created note #17"]
    no ["Created a note"]

    /// A line with a label and a value.
    pattern LABELLED_LINE = [
        r"^[\s*•#-]*([A-Za-z][A-Za-z _]{1,30})\**[:=：]\**\s*(\S.{0,200})$",
    ];
    yes ["**Name:** work"]
    no ["just a sentence"]

    /// The first word of a list item.
    pattern BULLET = [r"^\s*(?:[-*•]|[0-9]+\.)\s+[*`]*([^\s*`:(,]{1,60})"];
    yes ["  - work", "2. home"]
    no ["work-life"]

    /// A path in prose.
    pattern ABSOLUTE_PATH = [r"(?:^|[\s'`\x22(])(/[A-Za-z0-9_./-]+[A-Za-z0-9])"];
    yes ["saved to /tmp/a.txt"]
    no ["either/or"]

    /// The relative names that we give for samples and for new files.
    pattern OUR_FILE_NAME = [
        r"^(?:sample|new-[a-z0-9-]+)\.[a-z0-9]+$|^new-[a-z0-9-]+-folder$|^notes$",
    ];
    yes ["sample.txt", "new-write-file.md", "notes"]
    no ["example.txt"]

    /// A variable in a URI template: its operator and its name.
    pattern TEMPLATE_VARIABLE = [r"\{([+#./;?&]?)([A-Za-z0-9_.-]+)[^}]*\}"];
    yes ["note://{id}", "file://{+path}"]
    no ["note://all"]
}
