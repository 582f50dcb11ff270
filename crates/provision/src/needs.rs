//! Which services a server needs, by what its package says and by what it tried to reach.

use verdict_record::{BROWSER, Event, Run};
use verdict_text::{Words, listed, pattern};

use crate::install::Installed;
use crate::services::{ALL, Service};
use crate::settings::UserSettings;
use crate::target::Target;

const BROWSER_DRIVERS: &str = "playwright playwright-core patchright puppeteer puppeteer-core pyppeteer selenium \
    selenium-webdriver chrome-launcher chrome-remote-interface";
const BROWSER_WORDS: &str = "browser chrome chromium playwright puppeteer selenium";

/// Their names. A driver alone is not enough, since many servers have one for an option.
pub fn stated(user: &UserSettings, installed: &Installed) -> Vec<&'static str> {
    let subject = &installed.subject;
    let readme = installed.readme.as_deref().unwrap_or_default();
    let about = Words::of(
        &format!("{} {}", subject.name, subject.description.as_deref().unwrap_or_default())
            .to_lowercase(),
    );
    let has_driver =
        |drivers: &str| installed.dependencies.iter().any(|it| listed(drivers, package_name(it)));
    let command = if let Target::Local { command, .. } = &user.invocation.target {
        &command[..]
    } else {
        &[]
    };
    let settings = || command.iter().chain(&user.invocation.args).chain(user.env.values());
    let fit = |service: &Service| {
        let is_named = Words::of(service.words).shared_with(&about) > 0;
        let shown = service.addresses_in(readme);
        let is_for_any = about.any("database db sql") && shown > 0;
        match settings().any(|word| service.is_address(word)) {
            true => usize::MAX,
            false if (is_named || is_for_any) && has_driver(service.drivers) => 1 + shown,
            false => usize::from(
                is_named && (shown > 0 || service.lends_programs()) && subject.purl.is_some(),
            ),
        }
    };
    let names_a_file =
        settings().any(|word| pattern!(r"^sqlite|\.(?:db|sqlite3?|duckdb)$").is_match(word));
    let best = ALL
        .into_iter()
        .rev()
        .filter(|service| fit(service) > 0 && !names_a_file)
        .max_by_key(|service| fit(service));
    let declares_a_driver =
        installed.requirements.iter().any(|it| listed(BROWSER_DRIVERS, package_name(it)));
    let browses = declares_a_driver || (about.any(BROWSER_WORDS) && subject.purl.is_some());
    let best = best.filter(|_| user.allow_hosts.is_empty());
    best.map(|service| service.name).into_iter().chain(browses.then_some(BROWSER)).collect()
}

/// The one that a run shows it to lack: by a port that it tried, or a program that it missed.
pub fn shown_by(run: &Run, complaints: &str) -> Option<&'static str> {
    let activities = || {
        run.interludes.iter().map(|it| &it.activity).chain(run.calls.iter().map(|it| &it.activity))
    };
    let was_tried = |service: &&Service| {
        let is_its_port = |event: &Event| matches!(event, Event::Connect { port, relayed: false, .. } if *port == service.port);
        activities().any(|it| it.events.iter().any(is_its_port))
    };
    let service =
        ALL.into_iter().find(was_tried).filter(|_| run.conditions.allowed_hosts.is_empty());
    let seeks_a_browser = pattern!(r"(?i-u)chrom(?:e|ium)|playwright install").is_match(complaints);
    service.map(|service| service.name).or(seeks_a_browser.then_some(BROWSER))
}

/// Of `name@1`, `@scope/name@^1` or `name[extra]>=1`.
fn package_name(spec: &str) -> &str {
    pattern!(r"^@?[A-Za-z0-9._/-]+").find(spec).map_or("", |name| name.as_str())
}
