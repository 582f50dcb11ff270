//! The parts of what a failing server prints.

lexicon! {
    /// A terminal's control sequence.
    pattern COLOUR_CODE = [r"\x1b\[[0-9;?]*[A-Za-z]"];
    yes ["\x1b[31mError"]
    no ["[31m"]

    /// The line that names an exception.
    pattern RAISED = [r"^(?:[A-Za-z_.]*(?:Error|Exception))(?: \[[A-Z_]+\])?(?::|$)"];
    yes ["ValueError: bad", "Error [ERR_X]: bad"]
    no ["An Error was logged"]

    /// Code that cannot be loaded.
    pattern UNLOADABLE = [
        r"^(?:ModuleNotFoundError|ImportError|IndentationError|TabError|NameError|ReferenceError|SyntaxError)",
        r"|Cannot find (?:module|package)|ERR_(?:MODULE_NOT_FOUND|PACKAGE_PATH_NOT_EXPORTED|REQUIRE_ESM|UNSUPPORTED_DIR_IMPORT)",
    ];
    yes ["ModuleNotFoundError: No module named 'a'"]
    no ["KeyError: 'API_KEY'"]

    /// A slip in the code, which earlier warnings do not explain.
    pattern SLIP = [
        r"^(?:Type|Attribute|Range|Index|ZeroDivision|Recursion|UnboundLocal)Error",
    ];
    yes ["TypeError: f is not a function"]
    no ["KeyError: 'API_KEY'"]

    /// A path, whose words are no plea.
    pattern PATH = [r"[^ ]*/[^ ]*/[^ ]*"];
    yes ["in /srv/config/app.py"]
    no ["and/or"]

    /// A line that may say what went wrong.
    pattern TELLING_LINE = [r"(?i-u)error|exception|fatal|fail|required|missing|cannot"];
    yes ["fatal: no repository"]
    no ["Starting the server"]

    /// A line of a stack.
    pattern STACK_FRAME = [
        r"^at .*(?::[0-9]+\)?|\)|<anonymous>)(?: \{)?$|^Traceback \(most|^Exception Group Traceback|^Node\.js v[0-9]",
        r"|^During handling of|^The above exception|^Require stack:|^- /|^[-+^~ 0-9]*$|^[{}\[\],]+$",
    ];
    yes ["at run (file:///a.js:3:7)", "Node.js v22.1.0"]
    no ["at least one folder is required"]

    /// Node's heading above the line that threw.
    pattern NODE_SOURCE = [r"^(?:file://|/|node:|\[eval\])[^ ]*:[0-9]+$"];
    yes ["file:///a/b.js:3"]
    no ["listening on :3000"]
}
