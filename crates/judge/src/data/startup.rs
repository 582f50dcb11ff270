//! What a server that does not start says that it lacks.

lexicon! {
    /// A line asks for something.
    pattern WANTS_A_VARIABLE = [
        r"(?i)requir|missing|not (?:set|found|defined|provided|configured)|must|please|\bset\b|need|provide|unset|empty|KeyError|variable|设置",
    ];
    yes ["Please set A_TOKEN"]
    no ["Loaded A_TOKEN"]

    /// The name of a variable.
    pattern VARIABLE_NAME = [r"(?-u:\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?-u:\b)"];
    yes ["A_TOKEN"]
    no ["ERROR"]

    /// Source code reads a variable.
    pattern VARIABLE_READ = [
        r#"(?:process\.env\.|environ\[["']|(?:getenv|environ\.get)\(["'])([A-Z][A-Z0-9_]+)"#,
    ];
    yes ["process.env.A_TOKEN", "os.getenv(\"A_TOKEN\")"]
    no ["const A_TOKEN = 1"]

    /// A runtime did not find what it was to run.
    pattern SCRIPT_NOT_FOUND = [
        r"(?i)no such file|cannot find module|no module named|can't open|cannot open|not found|missing script|does not exist|failed to spawn",
    ];
    yes ["can't open file 'server.py'"]
    no ["invalid syntax"]

    /// A file is missing that an install script might have brought.
    pattern LACKS_A_FILE = [
        r"(?i)ENOENT|no such file|not found|cannot find|could not (?:find|locate|load)|no module named|install",
    ];
    yes ["Could not locate the bindings file"]
    no ["Invalid option"]

    /// Advice to install an optional part of a package.
    pattern EXTRA_TO_INSTALL = [r#"install ['"`]?([A-Za-z0-9_.-]+\[[A-Za-z0-9_,-]+\])"#];
    yes ["pip install 'acme[mcp]'"]
    no ["pip install acme"]

    /// A package that could not be imported.
    pattern MISSING_PACKAGE = [
        r"(?:Cannot find (?:module|package)|No module named) '(@[^/']+/[^/']+|[^./']+)",
    ];
    yes ["Cannot find package '@a/b'", "No module named 'yaml'"]
    no ["Cannot find module './lib.js'"]

    /// A file or a Python module that could not be imported.
    pattern MISSING_MODULE = [r"Cannot find module '([./][^']+)'|No module named '([^'.]+)"];
    yes ["Cannot find module './lib.js'"]
    no ["Cannot find module 'zod'"]

    /// It needs another runtime or system.
    pattern OTHER_RUNTIME = [
        r"ERR_UNKNOWN_BUILTIN_MODULE|No such built-in module|NODE_MODULE_VERSION|GLIBC(?:XX)?_[0-9]|(?:Bun|Deno) is not defined|protocol 'bun:'",
        r"|(?:markAsUncloneable|Promise\.(?:withResolvers|try)|(?:Object|Map)\.groupBy|Array\.fromAsync|RegExp\.escape|getBuiltinModule) is not a function",
        r"|ReferenceError: (?:WebSocket|Iterator|File|navigator|URLPattern) is not defined|module 'node:[a-z_/]+' does not provide an export",
        r"|node: bad option|Exec format error|(?i:(?:requires?|needs?|unsupported) (?:node(?:\.?js)?|python|bun|deno)\b",
        r"|(?:node(?:\.?js)?|python) (?:version )?(?:>= ?)?v?[0-9.+]+.{0,24}(?:required|not supported)",
        r"|unsupported (?:platform|os|operating system|architecture)|only (?:supported|available|works|runs) on|requires (?:macos|windows))",
        r"|No module named '(?:win32[a-z]*|winreg|msvcrt|pythoncom|pywintypes|AppKit|Foundation|Quartz|objc)'|'windll'",
    ];
    yes ["TypeError: webidl.util.markAsUncloneable is not a function", "Bun is not defined", "This requires Node 22"]
    no ["helper is not defined"]

    /// It needs a display.
    pattern NO_DISPLAY = [
        r"\$DISPLAY|'DISPLAY'|\.Xauthority|(?i:(?:open|connect to|no) (?:an? )?(?:x11? )?display|x server|DisplayConnectionError|DisplayNameError)",
    ];
    yes ["cannot open display :0"]
    no ["Displaying the help"]

    /// It needs a system library.
    pattern NO_LIBRARY = [
        r"cannot open shared object|error while loading shared|No module named '_?(?:tkinter|sqlite3|ssl|lzma|bz2|ctypes|curses)'",
        r"|(?i:library (?:was )?not found|(?:failed|unable) to (?:find|load) lib|no library called|(?:cannot|could not) load library)",
    ];
    yes ["libGL.so.1: cannot open shared object file"]
    no ["No module named 'yaml'"]

    /// It needs a program.
    pattern NO_PROGRAM_AT_START = [
        r"(?i)command not found|not installed|please install|(?:executable|binary|browser|chrome|chromium).{0,30}(?:not found|doesn't exist|does not exist)",
        r"|(?:in|on) (?:your |the |system )*\$?PATH\b|spawn(?:Sync)? [^ ]+ ENOENT|bad git executable|docker (?:daemon|is not)|(?:could not|cannot|unable to) (?:find|locate) .{0,30}(?:executable|binary|installation)",
    ];
    yes ["spawn git ENOENT", "ffmpeg is not on your PATH"]
    no ["config.json was not found"]

    /// It wants a port that only root may open.
    pattern PRIVILEGED_PORT = [r"(?i)listen EACCES|bind.{0,80}permission denied"];
    yes ["listen EACCES 0.0.0.0:80"]
    no ["listen EADDRINUSE"]

    /// It printed its usage.
    pattern USAGE = [r"(?i)^usage\b|\busage:|^(?:available )?commands:|--help\b"];
    yes ["Usage: acme <command>"]
    no ["Memory usage is high"]

    /// The line beside a usage text that says what was wrong.
    pattern USAGE_COMPLAINT = [r"(?i)error:|^error|^missing|^unknown|^no such"];
    yes ["error: unknown option"]
    no ["Options:"]

    /// It was refused a file.
    pattern REFUSED_BY_THE_SANDBOX = [
        r"EROFS|Read-only file system|EACCES|Permission denied|EPERM|Operation not permitted",
    ];
    yes ["EROFS: read-only file system"]
    no ["ENOENT: no such file"]

    /// It did not find a file.
    pattern NO_SUCH_FILE = [
        r"(?i)ENOENT|no such file|not found|not exist|n't exist|not a directory|unable to open",
    ];
    yes ["unable to open database file"]
    no ["Permission denied"]

    /// A file that a user provides, wherever it lies.
    pattern SETTINGS_FILE = [r"(?i)(?:config|settings|credentials|\.env)[^/]*$"];
    yes ["/opt/server/config.json"]
    no ["/opt/config/index.js"]

    /// A path in an error, quoted or bare.
    pattern NAMED_PATH = [r#"['"`]([^'"` ]*[./][^'"` ]+)['"`]|(?:^|[ (])(~?/[^ '"`):,]+)"#];
    yes ["open 'data/a.json'", "cannot read /etc/acme.conf"]
    no ["the file is missing"]

    /// It asks for arguments, variables or a configuration.
    pattern WANTS_SETTINGS = [
        r"(?i)environment variable|env var|(?:is|are) required|required (?:argument|option|parameter|setting)|field required",
        r"|missing (?:required |argument|option|command)|must (?:be )?(?:set|provide|specif|configure|suppl)|not (?:set|configured|provided|specified)\b",
        r"|please (?:provide|specify|set|configure|run|create|enter|pass)|no .{1,40} (?:provided|specified|configured|given)|at least one",
        r"|(?:missing|invalid|incomplete|no|load|read|find)\b.{0,40}\b(?:config|configuration|settings)\b|\b(?:config|configuration|settings)\b.{0,30}(?:missing|not found|invalid|error|failed)",
        r"|not a (?:valid )?.{0,30}(?:repository|project|directory|folder|workspace)|(?:unknown|unrecognized|invalid) (?:option|argument|command)|^enter (?:your|the)|请设置|未设置|环境变量",
    ];
    yes ["The --root option is required", "No folders provided"]
    no ["Segmentation fault"]
}
