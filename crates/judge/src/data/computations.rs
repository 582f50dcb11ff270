//! What tools that compute call their jobs and arguments.

lexicon! {
    /// It deals in times.
    words TIME_JOBS = "time datetime timezone now clock";
    yes ["convert_time"]
    no ["convert_units"]

    /// A time zone.
    words ZONE_KEYS = "timezone tz zone";
    yes ["source_timezone"]
    no ["time"]

    /// A time of ours, with its date and its seconds.
    pattern GIVEN_TIME = [
        r"^([0-9-]{10}[T ])?[0-9]{2}:[0-9]{2}(:[0-9]{2})?(?:\.[0-9]+)?(?:Z|[+-][0-9:]+)?$",
    ];
    yes ["14:30"]
    no ["2025-01-02"]

    /// A time of day, and not an offset.
    pattern CLOCK_TIME = [r"(?:^|[^-+:0-9])([0-9]{1,2}):([0-9]{2})"];
    yes ["T06:45:00"]
    no ["+05:30"]

    /// Names that leave the job to an argument.
    words DISPATCHERS = "calculator hash case transform statistic stat operation util";
    yes ["calculator"]
    no ["median"]

    /// In a name, these may mean a look-up: `get_length` of a song.
    words LOOKING_UP = "get fetch lookup read";
    yes ["get_length"]
    no ["string_length"]

    /// It says that it works on the value that it is given.
    words WORKING_OUT =
        "calculate compute count convert encode decode hash sum string text number character";
    yes ["Counts the characters of a text"]
    no ["The length of a song"]

    /// It says that its answer is not the usual one.
    words OTHER_THAN_PLAIN =
        "short shortened truncated salt salted hmac unique distinct weighted moving geometric \
        harmonic file password safe nearest decimal";
    yes ["A salted hash"]
    no ["The hash of a text"]

    /// It may rightly return fewer rows.
    words FEWER_ROWS = "one first single scalar value explain validate sample preview count";
    yes ["query_one"]
    no ["read_query"]

    /// A job, and the one that undoes it.
    keys OPPOSITES = [
        "encode decode", "encrypt decrypt", "compress decompress", "escape unescape",
        "quote unquote",
    ];
    yes ["encode decode"]
    no ["decode encode"]

    /// It runs a command.
    words SHELLS = "command shell";
    yes ["run_command"]
    no ["read_page"]

    /// It converts.
    words CONVERTERS = "convert converter conversion";
    yes ["convert_length"]
    no ["read_page"]

    /// It is about this moment.
    words THE_PRESENT = "current now";
    yes ["get_current_time"]
    no ["read_page"]
}
