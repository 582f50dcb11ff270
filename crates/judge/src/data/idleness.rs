//! Replies that stand in place of a tool's work: help, advice, and "already done".

lexicon! {
    /// Tools whose job is to give help.
    words HELP_JOBS =
        "help usage guide guidance doc documentation manual man instruction tutorial readme howto \
        started about capability explain example cheatsheet";
    yes ["get_docs"]
    no ["storage"]

    /// What a list of commands lists, and so what a reader of that name is meant to give.
    words COMMAND_NOUNS = "command subcommand action operation tool method";
    yes ["list_commands"]
    no ["list_clusters"]

    /// A description opens by saying that the tool gives help, in lower case.
    pattern DESCRIBES_HELP = [
        r"(?-u)^[ -~]{0,60}?\b(?:help|usage|documentation|docs|manual|how to",
        r"|(?:available|supported) (?:commands|actions|operations|tools|methods))\b",
    ];
    yes ["show how to use this server", "list the available actions"]
    no ["manage storage accounts"]

    /// How usage text or a list of commands opens, in lower case.
    pattern HELP_OPENING = [
        r"^[^a-z0-9]*(?:usage(?::|\n)|how to use this tool",
        r"|(?:here (?:are|is) (?:a list of )?(?:the )?|the )?(?:available|supported|valid|possible) ",
        r"(?:sub-?)?(?:command|action|operation|tool|method)(?:s?(?: and [a-z ]{1,30})?(?: for [^\n]{1,80}| are)?[*]*[:.\n])",
        r"|[a-z ]{1,80} by (?:using|running) (?:the|this) [a-z0-9 _-]{0,30}(?:cli|command)[a-z ]{0,10}:\s*```",
        r"|the following (?:sub-?)?(?:command|action|operation)s are (?:available|supported)",
        r"|[^\n]{1,80}\n\s*usage: [a-z0-9_.-]+ [<\[-])",
    ];
    yes [
        "you can fetch it by using the notes-cli tool:\n\n```",
        "usage: pack [options]", "## available commands\n- get",
        "here are the available command and their parameters for 'disks' tool.\n",
        "pack 1.2\n\nusage: pack <file>"
    ]
    no ["disk report\nusage: 45%", "available memory: 3 gb", "valid command", "ran 2 commands:"]

    /// It asks for the call that would do the work.
    phrases CALL_AGAIN = ["run again with", "call again with", "call this tool again"];
    yes ["Pick one, and run again with it"]
    no ["Run it with --all"]

    /// Keys that hold a list of commands, as words.
    pattern HELP_KEY = [
        r"^(?:help|(?:available|supported|valid) (?:command|subcommand|action|operation|tool))$",
    ];
    yes ["available command"]
    no ["command"]

    /// Keys that hold advice on what to do next.
    words ADVICE_KEYS = "tip hint suggestion advice guidance instruction help next usage";
    yes ["next_steps"]
    no ["title"]

    /// Keys whose text is a remark beside a list, and elsewhere may be the answer.
    words REMARK_KEYS = "message msg note notice info warning reason";
    yes ["message"]
    no ["body"]

    /// Keys of the list that a reply is for.
    words RESULT_KEYS = "item result row hit match record entry data";
    yes ["search_results"]
    no ["warnings"]

    /// Keys that count that list.
    words TOTAL_KEYS = "total count returned found";
    yes ["totalCount"]
    no ["balance"]

    /// "Nothing was found", and then advice, in lower case.
    pattern NOTHING_BUT_ADVICE = [
        r"^[^a-z0-9]*no [^\n]{1,100}found[^\n.]{0,80}(?:\.|\n)[^a-z0-9]*",
        r"(?:try|tips?|hints?|suggestions?|make sure|please|to (?:use|get started)|install|you can)(?-u:\b)",
    ];
    yes ["no templates found.\n\ntips:\n- use fewer words"]
    no ["no exact match found. similar: juniper"]

    /// A status that asks for an installation, as words.
    pattern INSTALL_STATUS = [
        r"^(?:(?:install|installation|upgrade|setup) (?:required|needed)",
        r"|(?:need|require) (?:install|installation|upgrade|setup)|not installed)$",
    ];
    yes ["install required", "not installed"]
    no ["installed", "review required"]

    /// How advice to install something opens, in lower case.
    pattern INSTALL_ADVICE = [
        r"^[^a-z0-9]*(?:(?:to (?:use|enable|continue|get started)[^\n]{0,60}[,:]\s+(?:first |please |you (?:need to|must) )?|first,? )(?:install|upgrade) ",
        r"|(?:install|upgrade) [^\n]{1,80}(?: first| to (?:use|enable|continue|get started)|try again)",
        r"|this (?:tool|feature|command) (?:requires|needs) [^\n]{1,120}\s*install",
        r"|run [`']?(?:npm|pip|pipx|brew|apt|apt-get|cargo) install [^\n]{1,80}(?: first| to (?:use|enable|continue)))",
    ];
    yes [
        "to use this tool, install pandoc", "install the cli first: npm i -g cli",
        "this tool needs pandoc. install it with brew", "run `pip install lxml` to enable it"
    ]
    no ["installed 3 packages", "install size: 4 mb", "npm install left-pad"]

    /// Tools whose answer may well be that something is to be installed.
    words INSTALL_JOBS =
        "install installation upgrade dependency requirement prerequisite doctor diagnose version";
    yes ["get_install_command"]
    no ["browser_eval"]

    /// There was nothing left to do, in lower case.
    pattern ALREADY_DONE = [
        r"(?-u)\b(?:already[ _](?:been |marked (?:as )?)?(?:[a-z]+ed|done|exists?|present|up[ _-]to[ _-]date|set|complete|open|running|empty)",
        r"|no[ _](?:changes?|modifications?|updates?)(?: (?:were|was))?(?: [a-z]+ed| made)?",
        r"|nothing (?:to [a-z]+|(?:was )?[a-z]+ed)|(?:is|was|are|were|left) unchanged|no-?op)\b",
    ];
    yes ["task 4 is already completed", "no changes were made", "nothing to commit"]
    no ["completed task 4", "saved the changes"]

    /// Something was done all the same.
    words DEEDS =
        "created added updated deleted removed saved stored wrote written inserted applied moved \
        replaced merged committed appended imported renamed overwritten overwrote now";
    yes ["Created 2 notes"]
    no ["Task 4 is"]

    /// How many rows a statement changed, in lower case. The group that matched holds the number.
    pattern ROWS_CHANGED = [
        r#"(?-u)(?:(?:rows?|records?)[ _]?(?:affected|changed|updated|deleted|inserted)|(?:affected|changed)[ _]?rows"#,
        r#"|(?:modified|deleted|inserted|upserted)_?count|["']changes)["']?(?::|=) ?([0-9]+)"#,
        r"|\b([0-9]+) (?:row|record)(?:s|\(s\))? (?:were )?(?:affected|changed|updated|deleted|inserted)",
    ];
    yes ["[{'affected_rows': 0}]", "query ok, 0 rows affected", "{\"changes\": 2}"]
    no ["0 rows", "{\"rows\": 0}"]

    /// A statement that does its work without changing a row.
    pattern CHANGES_NO_ROWS = [
        r"(?i-u)^\s*(?:create|alter|drop|truncate|select|with|pragma|vacuum|begin|commit|rollback|grant|revoke|set|attach)\s",
    ];
    yes ["CREATE TABLE notes (id)"]
    no ["DELETE FROM notes"]

    /// What such a statement works on.
    words SCHEMA_NOUNS = "table index view schema database column migration";
    yes ["create_table"]
    no ["update_records"]
}
