//! What a tool's name says that it does.

lexicon! {
    /// Verbs that take up something scarce, such as a connection, until their opposite is called.
    words HOLDING_VERBS = "subscribe psubscribe watch listen monitor";
    yes ["subscribe"]
    no ["unsubscribe"]

    /// Verbs that shut other tools out until their opposite is called.
    words LOCKS = "protect lock";
    yes ["protect_document"]
    no ["unprotect_document"]

    /// Words that are as often a noun as a verb, and so yield to any other verb in the name.
    words ALSO_NOUNS =
        "index plan record post commit link cache checkpoint track query view count format patch \
        archive call store set diff pack launch import split";
    yes ["record"]
    no ["delete"]

    /// Nouns that name a reader by themselves.
    words READING_NOUNS = "status info log stat summary history";
    yes ["vcs_status"]
    no ["vcs_gc"]

    /// To open one of these is to read it.
    words OPENED_TO_READ = "detail node entity entry record";
    yes ["open_task_details"]
    no ["open_session"]

    /// Verbs that change a setting.
    words SETTING_VERBS = "set update change configure";
    yes ["set_config_value"]
    no ["get_config"]

    /// A server's own settings.
    words SETTINGS = "config configuration setting";
    yes ["update_settings"]
    no ["update_note"]

    /// Where a server works.
    words WORKING_PLACES = "dir directory workspace root cwd project";
    yes ["set_project_dir"]
    no ["set_title"]

    /// Words that say nothing of what a name is about.
    words SMALL_WORDS = "a all and by for from in mcp of the to tool with";
    yes ["of the"]
    no ["note"]

    /// It prepares for other tools.
    words SET_UP_VERBS =
        "init initialize initialise open connect load register use start launch begin login setup \
        attach activate pack index";
    yes ["open_session"]
    no ["get_session"]

    /// It brings a new thing into being.
    words CREATE_VERBS = "create new make plan split define spawn";
    yes ["create_note"]
    no ["read_note"]

    /// It stores something.
    words ADD_VERBS =
        "add write insert append save store put set remember record import upload post send \
        commit copy duplicate clone link cache checkpoint memorize track push enqueue";
    yes ["append_row"]
    no ["delete_row"]

    /// It computes or runs something.
    words COMPUTE_VERBS =
        "run execute exec evaluate eval call generate render convert export compute calculate \
        encode decode encrypt decrypt transform trigger simulate";
    yes ["convert_time"]
    no ["get_time"]

    /// It only looks.
    words READ_VERBS =
        "get list read search find query show describe view fetch lookup retrieve count check \
        validate lint inspect analyze analyse grep diff compare extract recall preview peek \
        browse explain detect scan ls cat stat";
    yes ["list_notes"]
    no ["add_note"]

    /// It changes a thing.
    words UPDATE_VERBS =
        "update edit modify change replace rename move patch format apply merge unmerge sort \
        toggle switch checkout mark complete restore revert undo redo compress reassign resize \
        manage";
    yes ["rename_sheet"]
    no ["read_sheet"]

    /// It takes a thing away.
    words REMOVE_VERBS =
        "delete remove drop clear reset unset forget purge erase unlink prune destroy archive \
        cancel truncate rm del pop dequeue cleanup";
    yes ["drop_table"]
    no ["create_table"]

    /// It ends a session or locks a thing.
    words FINISH_VERBS =
        "close stop kill terminate shutdown quit exit disconnect logout restart protect unprotect \
        lock unlock";
    yes ["close_browser"]
    no ["open_browser"]

    /// After these, a file no longer serves as a sample.
    words DRASTIC_VERBS = "rename move encrypt replace";
    yes ["move_file"]
    no ["append_file"]

    /// Tools whose answer may be a time or an id.
    words STAMP_JOBS = "time date datetime timestamp now clock uuid guid id random";
    yes ["get_current_time"]
    no ["get_weather"]

    /// The server may rightly end soon after.
    words SHUTDOWN_VERBS = "shutdown quit exit restart";
    yes ["shutdown_server"]
    no ["start_server"]

    /// Tools for which "OK" is a whole answer.
    words HEALTH_JOBS = "status health ping";
    yes ["health_check"]
    no ["get_note"]

    /// What a reader of other programs' failures reads.
    words LOG_NOUNS = "error exception log logfile traceback trace stacktrace crash";
    yes ["get_error_logs"]
    no ["get_notes"]

    /// A tool is made to wait.
    words WAITING_VERBS =
        "wait watch listen subscribe ask prompt confirm poll sleep monitor tail approval feedback";
    yes ["watch_folder"]
    no ["list_folder"]

    /// A description says that a tool waits.
    words WAITING_WORDS = "wait block interactive interactively long";
    yes ["Blocks until a reply comes"]
    no ["Returns the reply"]

    /// The server may rightly end during the call.
    words ENDING_VERBS = "kill terminate shutdown quit exit stop restart reload";
    yes ["kill_process"]
    no ["list_processes"]

    /// Tools for which "invalid" is as good an answer as "valid".
    words VALIDATORS = "validate validator check lint verify audit detect test is has exist";
    yes ["validate_json"]
    no ["parse_json"]
}
