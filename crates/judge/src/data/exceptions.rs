//! Errors that are a server's own doing, and complaints about our input.

lexicon! {
    /// A missing value that an earlier call or a setting is to give, and no argument.
    pattern GIVEN_ELSEWHERE = [
        r"(?i-u)\bset (?:it |them )?(?:with|using|via)\b|\b(?:call|use|run) [!-~]+ first\b",
        r"|\b(?:session|configured) defaults?\b|\benvironment variable",
    ];
    yes ["scheme is required\nSet with: set_defaults", "Missing project. Call open_project first"]
    no ["Invalid arguments: path is required"]

    /// Its SDK found that the result breaks the output schema.
    phrases OUTPUT_REJECTED = [
        "output validation error", "invalid structured content", "no structured content",
        "no structured output",
    ];
    yes ["Output validation error: total"]
    no ["Input validation error: total"]

    /// The same, from Pydantic.
    pattern OUTPUT_MODEL_REJECTED = [r"validation errors? for [A-Za-z0-9_]+Output(?-u:\b)"];
    yes ["1 validation error for addOutput"]
    no ["1 validation error for addArguments"]

    /// Its SDK found that the result has not the protocol's form.
    phrases RESULT_REJECTED = ["invalid tools/call result", "for calltoolresult"];
    yes ["1 validation error for CallToolResult"]
    no ["Invalid tools/call request"]

    /// An error is about the arguments.
    phrases ABOUT_ARGUMENTS = [
        "argument", "parameter", "validation", "invalid_type", "invalid input",
    ];
    yes ["Missing parameter: id"]
    no ["The disk is full"]

    /// A validator refused the arguments.
    phrases INVALID_ARGUMENTS = ["invalid argument", "input validation", "invalid param"];
    yes ["Invalid params"]
    no ["Config validation failed"]

    /// It wanted one of several shapes.
    phrases WANTS_A_SHAPE = ["discriminator", "invalid_union", "received undefined"];
    yes ["Invalid discriminator value"]
    no ["String is too short"]

    /// The tool has no body.
    phrases STUB = ["not implemented", "notimplementederror", "not yet implemented"];
    yes ["Not yet implemented"]
    no ["Not supported for PDF files"]

    /// No input can make these right: the code names something that is not there.
    pattern CERTAIN_EXCEPTION = [
        r"(?:name '([A-Za-z0-9_]+)'|([A-Za-z0-9_$]+)) is not defined(?:$|[\n\x22])|no such (?:table|column): ([A-Za-z0-9_.]+)",
        r"|has no column named ([A-Za-z0-9_]+)|UnboundLocalError|referenced before assignment|cannot access local variable",
        r"|Cannot access '[A-Za-z0-9_$]+' before initialization|cannot import name",
        r"|is not a constructor|Assignment to constant|object [A-Za-z]+ can't be used in 'await'|is not JSON serializable",
        r"|asyncio\.run\(\) cannot be called|_(?:parse|zod) is not a function",
    ];
    yes ["name 'helper' is not defined", "no such table: events"]
    no ["The colour is not defined in this theme"]

    /// An exception that bad input could also raise.
    pattern LIKELY_EXCEPTION = [
        r"(?:Type|Attribute|Key|Index|Reference|ZeroDivision|Recursion|Assertion|Name|Runtime)Error|Cannot (?:read|set) propert",
        r"|is not a function|is not iterable|Cannot destructure|has no attribute|object is not (?:subscriptable|callable|iterable)",
        r"|unexpected keyword argument|required positional argument|positional arguments? but|unsupported operand|index out of range$",
        r"|division by zero|Maximum call stack|NullPointerException|nil pointer dereference|panicked at|Traceback \(most recent call last\)",
        r"|(?i-u:internal (?:server )?(?:error|exception)|unhandled (?:exception|error))",
    ];
    yes ["Cannot read properties of undefined", "KeyError: 'id'"]
    no ["ValueError: size must be positive"]

    /// Code tripped over a value that was not there.
    pattern ABSENT_VALUE = [
        r"[Rr]eceived undefined|of undefined|undefined is not|is undefined|Cannot destructure|NoneType|KeyError",
    ];
    yes ["The \"path\" argument must be of type string. Received undefined"]
    no ["The disk is full"]

    /// The names that arguments most often have.
    words USUAL_ARGUMENTS = "path file text content name title query message id key value input a b";
    yes ["query"]
    no ["force"]

    /// Arguments that are run, and so may raise anything.
    words CODE_KEYS = "code script expression expr command formula equation sql snippet";
    yes ["script"]
    no ["title"]

    /// An exception is a complaint about the input.
    phrases COMPLAINTS = [
        "must be", "expected", "invalid", "required", "not found", "not exist", "no such",
        "not supported",
    ];
    yes ["size must be a number"]
    no ["x is not a function"]

    /// Its code called a function wrongly, in words that sound like such a complaint.
    phrases WRONG_SIGNATURE = ["unexpected keyword", "positional argument"];
    yes ["add() missing 1 required positional argument"]
    no ["title is required"]

    /// A database lacks what the server counts on.
    phrases MISSING_TABLE = ["no such table", "no such column", "no column named"];
    yes ["no such table: events"]
    no ["syntax error near FROM"]

    /// Code took a part of a match or a split that was not there.
    pattern FAILED_PARSE = [
        r"\(reading '[0-9]+'\)|null is not iterable|of null \(reading 'groups'\)|has no attribute 'group|index out of range",
    ];
    yes ["Cannot read properties of null (reading '1')"]
    no ["Cannot read properties of null (reading 'name')"]

    /// Sound code fails so on a runtime that it was not made for.
    phrases MISSING_FEATURE = [
        "is not a function", "is not a constructor", "is not defined", "has no attribute",
        "cannot import name",
    ];
    yes ["toSorted is not a function"]
    no ["division by zero"]

    /// Words that stand where an error names an argument, and name none.
    words NOT_NAMES =
        "a an the is are argument arguments parameter parameters field input error value this it \
        required missing and or for etc string number integer boolean object array null none \
        undefined";
    yes ["the argument"]
    no ["title"]

    /// An error names a missing argument, in each validator's dialect.
    pattern MISSING_ARGUMENT = [
        r#"(?im-u)missing(?: \d+)?(?: required)?(?: positional| keyword-only)? "#,
        r#"(?:argument|parameter|field|property|key)s?:? ['"`]?([a-z_]\w*)"#,
        r#"|required (?:property|argument|parameter|field|key):? ['"`]([a-z_]\w*)"#,
        r#"|([a-z_]\w*)['"`]?(?: (?:argument|parameter|field))?(?: is|:) (?:a )?required"#,
        r#"|([a-z_]\w*)\n +field required"#,
        r#"|(?:required|received undefined)(?:\n +(?u:→))? at (?:[\w\[\].]+\.)?([a-z_]\w*)"#,
        r#"|([a-z_]\w*): invalid (?:input: expected \w+, received undefined|discriminator)"#,
        r#"|(?:^|: )'([a-z_]\w*)'$"#,
    ];
    yes ["'title' is a required property", "Missing parameter: title"]
    no ["title is too long"]

    /// A zod issue is about a value that is not there.
    phrases ABSENT_ISSUE = ["undefined", "Required", "discriminator"];
    yes ["received undefined"]
    no ["too_small"]
}
