//! What a server makes of a web API's answers.

lexicon! {
    /// The marker of any answer of the stand-in's.
    pattern ANY_ANSWER = [r"larch0[0-9]{7}"];
    yes ["samplelarch00000012"]
    no ["larch"]

    /// A value that may rightly be sent in another form: a date, or a time.
    pattern CONVERTIBLE = [r"^[0-9]{4}-[0-9]{2}-[0-9]{2}|^[0-9]{1,2}:[0-9]{2}"];
    yes ["2024-01-15T09:00:00Z"]
    no ["Juniper"]

    /// A reply tells, in any way, that a request did not succeed.
    phrases TELLS_OF_REFUSAL = [
        "error", "fail", "unable", "could not", "couldn't", "cannot", "denied", "forbidden", "unauthori",
        "permission", "not found", "not exist", "unavailable", "invalid", "exception", "warning", "401", "403",
        "429", "500", "502",
    ];
    yes ["Request failed with status 403"]
    no ["Message sent"]

    /// The name of an operation that changes something.
    words WRITING_OPERATIONS = "create update delete add remove send set put patch merge insert modify replace";
    yes ["issues/create"]
    no ["markdown/render"]
}
