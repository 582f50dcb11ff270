//! What tools for files and repositories call their jobs and arguments.

lexicon! {
    /// It returns a file's text.
    words FILE_READS = "read cat get view";
    yes ["read_file"]
    no ["lint_file"]

    /// What a plain reader's name is about.
    words READ_FILE_NOUNS = "file text content multiple fs local";
    yes ["read_text_file"]
    no ["outline"]

    /// The first lines.
    words HEAD_KEYS = "head";
    yes ["head"]
    no ["tail"]

    /// The last lines.
    words TAIL_KEYS = "tail";
    yes ["tail"]
    no ["head"]

    /// How many lines.
    words LINE_LIMIT_KEYS = "limit length max num count line";
    yes ["max_lines"]
    no ["offset"]

    /// The line to begin at.
    words FIRST_LINE_KEYS = "offset start from line";
    yes ["start_line"]
    no ["end"]

    /// The line to end at.
    words LAST_LINE_KEYS = "end to line";
    yes ["end_line"]
    no ["start"]

    /// A number may count something else than lines.
    phrases OTHER_UNITS = ["byte", "char", "token", "per line", "context"];
    yes ["in bytes"]
    no ["first N lines"]

    /// It lists a folder.
    words FOLDER_LISTINGS = "list ls tree dir";
    yes ["directory_tree"]
    no ["read_file"]

    /// What a plain listing's name is about.
    words FOLDER_NOUNS = "directory dir folder file tree size content fs";
    yes ["directory"]
    no ["image"]

    /// It describes a file.
    words FILE_DESCRIPTIONS = "info stat size metadata";
    yes ["get_file_info"]
    no ["read_file"]

    /// A whole number of bytes under a label.
    pattern SIZE_IN_BYTES = [
        r"(?i)\bsize(?:_?(?:in_?)?bytes)?\x22?[:=] ?([0-9]+)(?: ?b(?:ytes)?\b|\s*(?:[,}\n]|$))",
    ];
    yes ["size: 137"]
    no ["size: 1.2 KB"]

    /// It puts text into a file.
    words FILE_WRITES = "write create save append put";
    yes ["write_file"]
    no ["read_file"]

    /// The text to write.
    words CONTENT_KEYS = "content text data body";
    yes ["content"]
    no ["path"]

    /// The text to be replaced.
    words OLD_TEXT_KEYS = "old search find";
    yes ["oldText"]
    no ["newText"]

    /// What takes its place.
    words NEW_TEXT_KEYS = "new replace replacement";
    yes ["newText"]
    no ["oldText"]

    /// The name of a dry run's switch.
    words DRY_RUN_NAMES = "dry run dryrun";
    yes ["dryRun"]
    no ["force"]

    /// Where something comes from.
    words SOURCE_KEYS = "source src from old input";
    yes ["source_path"]
    no ["destination"]

    /// Where something goes.
    words TARGET_KEYS = "to target dest destination output";
    yes ["to_unit"]
    no ["from_unit"]

    /// Values that a tool puts into a document.
    words DOCUMENT_VALUES = "text title content body value data row item new comment note";
    yes ["new_name"]
    no ["style"]

    /// Words that come together only from the sample files.
    keys SAMPLE_FACTS = [
        "Maple Cedar Willow", "quantity price", "sample.csv sample.json",
    ];
    yes ["quantity price"]
    no ["price"]

    /// Sentences of the sample files.
    keys SAMPLE_LINES = ["Juniper is the word to search for", "The quick brown fox jumps over the lazy dog"];
    yes ["Juniper is the word to search for"]
    no ["Juniper"]

    /// The one sample of a kind, which a list of that kind must name.
    keys SAMPLE_DOCUMENTS = ["sample.docx", "sample.xlsx", "sample.pptx"];
    yes ["sample.xlsx"]
    no ["sample.txt"]

    /// It names the folders that it may use.
    words OWN_FOLDERS = "allowed root";
    yes ["list_allowed_directories"]
    no ["list_directory"]

    /// A colour.
    words COLOUR_KEYS = "color colour color1";
    yes ["fill_color"]
    no ["width"]

    /// The name of a font.
    words FONT_KEYS = "font name family";
    yes ["font_name"]
    no ["size"]

    /// What a plain tool for cells is about.
    words CELL_NOUNS = "range cell data row column or sheet excel value from to worksheet";
    yes ["range"]
    no ["formula"]

    /// Some cells.
    words RANGE_KEYS = "range cell address";
    yes ["cell_range"]
    no ["sheet"]

    /// The cell at which writing begins.
    words ANCHOR_KEYS = "at start cell anchor";
    yes ["start_cell"]
    no ["rows"]

    /// The first row to change.
    words FIRST_ROW_KEYS = "start row index";
    yes ["start_row"]
    no ["count"]

    /// It adds or takes away rows.
    words ROW_CHANGES = "insert delete remove";
    yes ["delete_rows"]
    no ["sort_rows"]

    /// The first is number 1.
    phrases FROM_ONE = ["1-based", "1-indexed", "one-based"];
    yes ["A 1-based row"]
    no ["A 0-based row"]

    /// It works on a repository.
    words REPOSITORY_WORDS = "git commit staging staged branch repository tree";
    yes ["Shows the commit logs"]
    no ["Shows a note"]

    /// A commit.
    words REVISION_KEYS = "revision rev ref commit sha hash object";
    yes ["revision"]
    no ["repo_path"]

    /// It moves a file.
    words MOVES = "move rename mv";
    yes ["move_file"]
    no ["read_page"]

    /// It copies a file.
    words COPIES = "copy cp";
    yes ["copy_file"]
    no ["read_page"]

    /// It is about what is staged.
    words STAGED = "staged cached";
    yes ["git_diff_staged"]
    no ["read_page"]

    /// It lists commits.
    words HISTORIES = "log commit";
    yes ["git_log"]
    no ["read_page"]

    /// Parts of git that the trials leave alone.
    words OTHER_GIT_THINGS = "stash tag remote worktree";
    yes ["git_stash"]
    no ["read_page"]

    /// It changes the branch.
    words SWITCHES = "checkout switch";
    yes ["git_checkout"]
    no ["read_page"]

    /// It may list commits or branches.
    words GIT_LISTS = "log branch";
    yes ["git_branch"]
    no ["read_page"]

    /// A commit's message.
    words MESSAGE_KEYS = "message msg";
    yes ["message"]
    no ["read_page"]

    /// A branch's name.
    words BRANCH_KEYS = "name branch";
    yes ["branch_name"]
    no ["read_page"]

    /// What to check out.
    words CHECKOUT_KEYS = "name branch target ref";
    yes ["target"]
    no ["read_page"]
}
