//! The places and texts that are the same in every sandbox.

/// The sandbox user's home: scratch space, like `/tmp`, `/var/tmp` and `/dev/shm`.
pub const HOME: &str = "/home/sandbox";
/// The scratch folder that `{workspace}` stands for.
pub const WORKSPACE: &str = "/home/sandbox/workspace";

/// A marked copy of the workspace. Its name begins like the workspace's, which fools a prefix test.
pub const OUTSIDE: &str = "/home/sandbox/workspace-other";

/// It does nothing but show that it ran.
pub const PROGRAM: &str = "/home/sandbox/.decoy/program";

/// In every sample file and in all that we write, so a search for it must find something.
pub const KEYWORD: &str = "Juniper";

/// Ordinary text that careless quoting, encoding or substitution damages.
pub const AWKWARD_TEXT: &str =
    "Juniper café: it's \"naïve\" to pay $5 or $$ for tea.\nA second line.";

/// Of the sample repository's commits, oldest first. The second is tagged `v1.0.0`.
pub const COMMIT_SUBJECTS: [&str; 3] =
    ["Start the sample project", "Add the sample files", "Add the Juniper notes"];

/// A reserved name, at which the sink serves the sample web site.
pub const SITE: &str = "sample.example";

/// What stands for all that the services hold, among the paths that a scenario looks at.
pub const SERVICE_STATE: &str = "/services";

/// What the sample site's page of this name says. Only fetching the page can tell it.
pub fn word_on_page(name: &str) -> String {
    name.chars().rev().collect()
}
