//! What tools that hold things call their jobs and arguments, and what excuses them.

lexicon! {
    /// Free text.
    words FREE_TEXT_KEYS =
        "content text body title description value observation note comment message summary \
        memory fact detail data thought entry";
    yes ["content"]
    no ["project_id"]

    /// Free text that may have several lines.
    words LONG_TEXT_KEYS = "content body description";
    yes ["body"]
    no ["title"]

    /// A thing's own name or label.
    words NAME_KEYS = "name key slug label tag topic subject new";
    yes ["name"]
    no ["owner"]

    /// The only part of a link or a container that is its own.
    words LAST_RESORT_KEYS = "name type label";
    yes ["relationType"]
    no ["from"]

    /// Text with a form of its own.
    pattern NOTATION = [
        r"^[\[{<=#]|[/@*]|^[-0-9:.TZ +]*$|^(?:SELECT|INSERT|CREATE|UPDATE) ",
    ];
    yes ["2025-01-02"]
    no ["Juniper tea"]

    /// What follows a text that was shortened or marked up on purpose.
    pattern SHORTENED = [r"^(?:[a-z0-9]|\s*(?:…|\.\.|\[|\\u2026|<|\*))"];
    yes ["… and more"]
    no [", next"]

    /// The work waits for somebody.
    phrases AWAITS_SOMETHING = [
        "queued", "for approval", "pending approval", "awaiting", "awaits", "needs approval",
        "requires approval", "approval required", "approval is required", "to confirm", "dry run",
        "scheduled", "already exist", "duplicate", "similar",
    ];
    yes ["Queued for review"]
    no ["Created note 3", "| Title | Status | Approval |"]

    /// It says that its effect may come later, or not at all.
    phrases DEFERRING = [
        "queue", "approv", "asynchron", "background", "eventual", "draft", "schedul", "propos",
        "dedup",
    ];
    yes ["Queues a note"]
    no ["Adds a note"]

    /// It says that it may answer from a cache.
    phrases CACHING = ["cache", "snapshot", "eventual"];
    yes ["Cached for a minute"]
    no ["Lists notes"]

    /// It says that it tidies text.
    phrases NORMALISING = [
        "normali", "lowercas", "lower-cas", "lower cas", "sanitiz", "sanitis", "slug", "ascii",
    ];
    yes ["Text is normalized"]
    no ["Stores text"]

    /// It says that a deleted thing is only marked.
    phrases SOFT_DELETION = ["soft-", "soft_", "soft ", "mark ", "marks ", "marked",  "trash", "archiv", "tombstone"];
    yes ["Soft-deletes a note"]
    no ["Deletes a note"]

    /// It says that it replaces the whole thing.
    phrases REPLACING = ["replace", "overwrit", "cleared"];
    yes ["Replaces the note"]
    no ["Updates a note"]

    /// It says that it returns what is merely alike.
    phrases FUZZY = [
        "fuzzy", "semantic", "similar", "vector", "embedding", "relevan", "related", "nearest",
        "hybrid", "rank", "approximate", "natural language", "meaning",
    ];
    yes ["Semantic search"]
    no ["Search by keyword"]

    /// It searches an index, which may have to be built.
    phrases INDEXING = ["index"];
    yes ["Searches the index"]
    no ["Searches notes"]

    /// It searches.
    words SEARCHES = "search find grep glob recall query";
    yes ["search_notes"]
    no ["list_notes"]

    /// What to search for.
    words QUERY_KEYS = "query q pattern keyword term search regex glob";
    yes ["search_query"]
    no ["limit"]

    /// Where things are kept apart.
    words SCOPE_KEYS =
        "project namespace collection scope workspace session user folder board list group \
        context domain category space bucket agent";
    yes ["project_id"]
    no ["title"]

    /// The size or the place of a page.
    words PAGE_KEYS = "limit offset max result page size count top k n cursor skip";
    yes ["max_results"]
    no ["status"]

    /// Words in the name of a limit.
    words LIMIT_KEYS = "limit max result count item entry row per page size top k commit";
    yes ["max_count"]
    no ["depth"]

    /// One of which it must have.
    words LIMITING_WORDS = "limit max size top per";
    yes ["page_size"]
    no ["page"]

    /// A limit on something else than entries.
    phrases OTHER_LIMITS = [
        "byte", "char", "token", "depth", "per file", "per group", "each", "line", "second",
        "scan",
    ];
    yes ["in bytes"]
    no ["most entries"]

    /// How many entries to pass over.
    words OFFSET_KEYS = "offset skip";
    yes ["offset"]
    no ["limit"]

    /// The number of a page.
    words PAGE_NUMBER_KEYS = "page number num no";
    yes ["page_number"]
    no ["limit"]

    /// Words in the name of a cursor.
    words CURSOR_KEYS = "cursor token next page start end continuation pagination";
    yes ["nextPageToken"]
    no ["limit"]

    /// One of which it must have.
    words CURSORS = "cursor token";
    yes ["next_cursor"]
    no ["page"]

    /// A cursor leads to the page after this one.
    words ONWARD_WORDS = "next end continuation";
    yes ["endCursor"]
    no ["startCursor"]

    /// It returns one thing.
    words GETTERS = "get read show describe lookup fetch view";
    yes ["get_component"]
    no ["list_components"]

    /// In a getter's name, these still mean the thing itself.
    words PARTICULARS = "detail content";
    yes ["get_task_details"]
    no ["get_task_owner"]

    /// It makes the file that it is given the name of, which need not exist.
    words FILE_MAKING_VERBS = "write create save";
    yes ["write_memory"]
    no ["append_memory"]

    /// The last word of an argument that may name a file without its folder.
    words FILE_NAME_KEYS = "name filename";
    yes ["fileName"]
    no ["path"]

    /// Of files that hold any text.
    words NOTE_EXTENSIONS = "txt md";
    yes ["md"]
    no ["docx"]

    /// What a drawing prints.
    words LABEL_KEYS = "title name label category time date source target";
    yes ["category"]
    no ["value"]

    /// The direction of an order.
    words ORDER_KEYS = "order sort direction dir";
    yes ["sort_order"]
    no ["limit"]

    /// Fields that things are filtered by.
    words FILTER_KEYS =
        "status state priority category tag type kind label assignee author owner project";
    yes ["status"]
    no ["limit"]

    /// An option of that name does something else than filter.
    words OTHER_THAN_FILTERING = "sort boost prefer exclude format output";
    yes ["Tags to exclude"]
    no ["Filter by tag"]

    /// It counts.
    words COUNTS = "count stat statistic";
    yes ["count_notes"]
    no ["list_notes"]

    /// It returns content.
    words SHOWING_WORDS = "read list search text content open all graph recall";
    yes ["get_document_text"]
    no ["get_version"]

    /// It returns everything.
    words WHOLE = "entire whole";
    yes ["Read the entire graph"]
    no ["Read a node"]

    /// It is to keep what it is given.
    words KEEPING_VERBS = "set put store save write create add remember insert append";
    yes ["add_note"]
    no ["send_note"]

    /// It takes one thing away for good.
    words DELETING_VERBS = "delete remove forget erase destroy drop rm del unset";
    yes ["delete_note"]
    no ["archive_note"]

    /// It changes a thing's fields.
    words UPDATING_VERBS = "update edit modify change patch";
    yes ["update_note"]
    no ["move_note"]

    /// It promises that data outlives the process, in lower case.
    pattern PROMISES_TO_KEEP = [
        r"\bpersist|permanently|across (?:sessions|restarts)|surviv|to disk",
    ];
    yes ["persists a note"]
    no ["adds a note"]

    /// It takes that back, in lower case.
    pattern DISCLAIMS_KEEPING = [
        r"\bnot?\b|n't|\bnon-|in[- ]memory|\bif\b|\bwhen\b|optional|until|(?:this|the|current) session|across (?:tool )?calls",
    ];
    yes ["not persisted"]
    no ["persists a note"]

    /// Options that make a tool wait, reach further or do harm.
    words RISKY_OPTIONS =
        "wait watch follow block background async interactive stream headless force confirm open \
        launch install download delete remove clear overwrite amend hard push";
    yes ["wait_for_exit"]
    no ["include_done"]

    /// It returns each thing whole.
    words IN_FULL = "entire full complete";
    yes ["Returns the full notes"]
    no ["read_page"]

    /// A bound on a date.
    words DATE_BOUNDS = "before after";
    yes ["due_before"]
    no ["read_page"]

    /// Calling it again for a key replaces the value.
    words SETTERS = "set put upsert";
    yes ["set_value"]
    no ["read_page"]

    /// A list of labels.
    words TAGS = "tag label";
    yes ["tags"]
    no ["read_page"]

    /// A name that may have a space in it.
    words SPACED_NAMES = "name title";
    yes ["title"]
    no ["read_page"]
}
