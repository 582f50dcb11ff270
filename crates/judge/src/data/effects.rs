//! What promises an effect, and how one is claimed and read back.

lexicon! {
    /// Switches that ask for no change.
    words DRY_RUN_KEYS = "dry preview";
    yes ["dryRun"]
    no ["force"]

    /// A reply does not claim that the change is made.
    phrases NOT_DONE_YET = [
        "dry run", "dry-run", "preview", "confirm", "pending", "queued", "started",
        "would ",
    ];
    yes ["The job is queued"]
    no ["Saved the file"]

    /// A tool is about files.
    words FILE_NOUNS = "file directory folder dir";
    yes ["write_file"]
    no ["write_note"]

    /// It is about nothing more than files.
    words PLAIN_FILE_NOUNS = "file text content directory folder dir fs new local";
    yes ["local text file"]
    no ["sheet"]

    /// A definition gives `$` a meaning of its own.
    phrases TAKES_PATTERNS = ["regex", "regular expression", "template"];
    yes ["Replace by regex"]
    no ["Replace plain text"]

    /// A reply says that it wrote.
    phrases CLAIMS_A_WRITE = ["saved", "written", "wrote", "exported"];
    yes ["Exported to a.csv"]
    no ["Ready to export"]

    /// A tool works inside a file.
    words CONTENT_NOUNS = "text content";
    yes ["delete_file_content"]
    no ["delete_file"]

    /// Verbs that must change an existing file.
    words FILE_CHANGES = "write append edit move rename";
    yes ["append_file"]
    no ["copy_file"]

    /// Verbs that must make a missing file.
    words FILE_MAKINGS = "write create save make copy";
    yes ["save_file"]
    no ["edit_file"]

    /// Words by which a list says that it leaves new things out.
    words PARTIAL =
        "approved archived published overdue starred favorite favourite upcoming today expired \
        deleted blocked pending active open completed done ready unread assigned due";
    yes ["List archived notes"]
    no ["List all notes"]

    /// The names of arguments that tell one record from another.
    words KEYS = "id key name title slug username email";
    yes ["note_id"]
    no ["body"]

    /// A writer whose readers must return what it was given.
    words STORING_VERBS = "set put store save write create add remember";
    yes ["put_value"]
    no ["send_mail"]

    /// A reader of one thing.
    words GETTING_VERBS = "get read load retrieve recall";
    yes ["load_note"]
    no ["search_notes"]

    /// A refusal says that the thing is not there.
    phrases ABSENT = ["not found", "no such", "not exist"];
    yes ["Note not found"]
    no ["Access denied"]

    /// A store may rightly not return a value.
    words WITHHOLDING =
        "secret password credential token redacted masked hidden metadata without";
    yes ["save_secret"]
    no ["save_note"]

    /// Fields that hold a record's own text.
    words TEXT_FIELDS = "content text body title name description value";
    yes ["title"]
    no ["colour"]

    /// How a reply may write our accented letter.
    phrases ACCENT_SPELLINGS = [
        "é", "e\u{301}", "\\u00e9", "\\u00E9", "\\xe9", "\\xE9", "&eacute;", "&#",
    ];
    yes ["café", "caf\\u00e9"]
    no ["cafe"]

    /// Keys under which a reply gives the new thing itself.
    words ENVELOPES = "data result with";
    yes ["data"]
    no ["owner"]

    /// Options of a list that may leave things out when they are not given.
    words FILTERING_KEYS = "include show all date day start end from to since until";
    yes ["include_done"]
    no ["colour"]

    /// An option's description says that it has a value when it is not given.
    phrases IMPLIED_VALUE = ["default", "current"];
    yes ["Defaults to this week"]
    no ["Only notes with this tag"]

    /// Options of a list that leave nothing out of a short one.
    words PAGING_KEYS = "limit offset";
    yes ["limit"]
    no ["status"]

    /// A name promises all such things.
    words LISTING_WORDS = "list all";
    yes ["get_all_notes"]
    no ["get_note"]

    /// Samples that still serve after a tool has added to them.
    words GROWING_FILES = "xlsx docx pptx ipynb db duckdb";
    yes ["xlsx"]
    no ["txt"]
}
