//! The settings with which, by its README, a server on stdio serves HTTP instead.

use verdict_text::{pattern, start_of};

use super::command::Launch;
use super::readme::MOST_BYTES;
use crate::install::Installed;

impl Launch {
    /// With those settings, and how to tell a user of them. The address stays the server's own choice.
    pub fn over_http(&self, installed: &Installed) -> Option<(Self, String)> {
        let (args, variable) = settings_in(start_of(installed.readme.as_deref()?, MOST_BYTES))?;
        let mut launch = self.clone();
        let stdio = launch.args.iter().position(|word| word.ends_with("stdio"));
        if let Some(at) = stdio {
            let has_flag =
                !launch.args[at].starts_with('-') && at > 0 && launch.args[at - 1].starts_with('-');
            launch.args.drain(at - usize::from(has_flag)..=at);
        }
        launch.args.extend(args.iter().map(|word| (*word).to_owned()));
        launch.env.extend(variable.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Some((launch, variable.map_or(args.join(" "), |(name, value)| format!("{name}={value}"))))
    }
}

type Settings<'a> = (Vec<&'a str>, Option<(&'a str, &'a str)>);

fn settings_in(readme: &str) -> Option<Settings<'_>> {
    // A client's own options look the same.
    let lines =
        || readme.lines().filter(|line| !line.contains("mcp add") && !line.contains("mcp-remote"));
    let find = |pattern: &verdict_text::Regex| lines().find_map(|line| pattern.captures(line));
    if let Some(found) =
        find(pattern!(r"(--(?:transport|mode))[ =]((?:streamable[-_]?)?http|sse)(?-u:\b)"))
    {
        return Some((vec![found.get(1)?.as_str(), found.get(2)?.as_str()], None));
    }
    if let Some(found) = find(pattern!(
        r#"([A-Z_]*TRANSPORT(?:_MODE|_TYPE)?|MCP_MODE)"?(?:=|: ?)"?((?:streamable[-_]?)?http|sse)(?-u:\b)"#
    )) {
        return Some((Vec::new(), Some((found.get(1)?.as_str(), found.get(2)?.as_str()))));
    }
    let flag = find(pattern!(r" (--http|--sse)(?:[ `]|$)")).and_then(|found| found.get(1));
    let port = find(pattern!(r"(?:npx|uvx) .* (--port)[ =]([0-9]{4,5})(?-u:\b)"));
    let port = port.and_then(|found| Some(vec![found.get(1)?.as_str(), found.get(2)?.as_str()]));
    Some((flag.map(|it| vec![it.as_str()]).or(port)?, None))
}

#[cfg(test)]
mod tests {
    use super::settings_in;

    #[test]
    fn a_flag_a_variable_or_a_port_may_choose_http() {
        let args = |readme| settings_in(readme).map(|(args, _)| args.join(" "));
        assert_eq!(
            args("acme --transport=streamable-http").as_deref(),
            Some("--transport streamable-http")
        );
        assert_eq!(args("npx acme --port 8931").as_deref(), Some("--port 8931"));
        assert_eq!(
            settings_in("MCP_TRANSPORT=http acme").unwrap().1,
            Some(("MCP_TRANSPORT", "http"))
        );
        assert_eq!(args("claude mcp add --transport http acme https://a.example"), None);
    }
}
