//! The ranked list, its filters and its pages.

use serde_json::json;
use sqlx::Executor;
use url::form_urlencoded::byte_serialize;
use verdict_registry::directory::{Directory, Export};
use verdict_registry::published::Query;
use verdict_registry::{Category, Launch, Target};

use crate::evidence::{does_not_start, good, needs_a_key, with};
use crate::harness::{App, days};

on_both_databases!(
    entries_are_ranked_filtered_and_paged,
    a_search_understands_what_is_pasted_and_the_forms_of_a_word,
    entries_that_an_earlier_release_listed_are_listed_again
);

/// The names on every page, two at a time.
async fn names(app: &App, query: &str) -> String {
    let (mut names, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = app.get(&format!("/api/entries?limit=2&{query}{cursor}")).await.json();
        names.extend(
            page["entries"]
                .as_array()
                .unwrap()
                .iter()
                .map(|e| e["name"].as_str().unwrap().to_owned()),
        );
        let Some(next) = page["next_cursor"].as_str() else { return names.join(" ") };
        cursor = format!("&cursor={next}");
    }
}

async fn entries_are_ranked_filtered_and_paged(app: App) {
    app.evaluated("npm:keyed@1.0.0", needs_a_key()).await;
    // 68 gives exactly 90.0, and 67.7 gives 89.9.
    for (name, reliability, category) in [
        ("github", 67.7, Category::Development),
        ("@acme/postgres", 100.0, Category::Data),
        ("git-tools", 68.0, Category::Development),
        ("weather", 20.0, Category::Web),
    ] {
        let launch = Launch::parse(&format!("npm:{name}@1.0.0"), "").unwrap();
        app.registry.add(&launch, Some(category)).await.unwrap();
        app.work(with(good(), "reliability", json!(reliability))).await;
    }
    for (query, expected) in [
        ("", "@acme/postgres git-tools github weather keyed"),
        ("q=GIT", "git-tools github"),
        ("q=git+tool", "git-tools"),
        ("q=pkg:npm/%2540acme/postg", "@acme/postgres"),
        ("q=plain+file+read_note&min_grade=B", "@acme/postgres git-tools github"),
        ("min_grade=A", "@acme/postgres git-tools"),
        ("min_grade=F", "@acme/postgres git-tools github weather"),
        ("category=development&q=notes", "git-tools github"),
        ("category=web&q=git", ""),
        ("q=%25", ""),
    ] {
        assert_eq!(names(&app, query).await, expected, "{query}");
    }

    app.evaluated("npm:github@2.0.0", good()).await;
    assert_eq!(names(&app, "q=git").await, "github git-tools");
    for n in 0..5 {
        app.evaluated(&format!("npm:tied-{n}@1.0.0"), good()).await;
    }
    let mut tied: Vec<_> = names(&app, "q=tied").await.split(' ').map(str::to_owned).collect();
    tied.sort();
    assert_eq!(tied, ["tied-0", "tied-1", "tied-2", "tied-3", "tied-4"]);
}

async fn a_search_understands_what_is_pasted_and_the_forms_of_a_word(app: App) {
    for (target, tools, reliability) in [
        ("pypi:clock-server==2026.1.2", ["convert_timezone", "now"], 99),
        ("npm:@acme/forge@1.0.0", ["search_repositories", "getFileSystem"], 98),
        ("npm:@acme/forge-plus@1.0.0", ["time", "zone"], 97),
    ] {
        let tools = json!(tools.map(|name| json!({"name": name, "outcome": "worked"})));
        app.evaluated(
            target,
            with(with(good(), "tools", tools), "reliability", json!(reliability)),
        )
        .await;
    }
    let file = app.registry.settings().data.join("export.ndjson");
    std::fs::write(&file, app.get("/api/export").await.text).unwrap();
    let export = Directory::Export(Export::read(&file).unwrap());
    let forge = "npm:@acme/forge".parse::<Target>().unwrap().entry_id();
    let page = app.get(&format!("/entries/{forge}")).await.text;
    let package_page = page.split("\" rel=\"nofollow\">The package on").next().unwrap();
    let package_page = package_page.rsplit('"').next().unwrap();

    for (text, expected) in [
        ("pypi:clock-server==2026.1.2", "clock-server"),
        ("clock-server 2026.1.2", "clock-server"),
        ("pkg:pypi/clock-server@2026.1.2", "clock-server"),
        ("uvx clock_server --local-timezone UTC", "clock-server"),
        ("npx -y @acme/forge@latest", "@acme/forge"),
        (r#"{"command": "npx", "args": ["-y", "@acme/forge"]}"#, "@acme/forge"),
        (package_page, "@acme/forge"),
        ("https://github.com/acme/forge", "@acme/forge @acme/forge-plus"),
        ("repository", "@acme/forge"),
        ("searching the repositories", "@acme/forge"),
        ("filesystem", "@acme/forge"),
        ("converting time zones", "clock-server"),
        ("time zone", "clock-server @acme/forge-plus"),
        (
            "clock server keeps notes plain files convert timezone now pypi pkg clo absent",
            "clock-server",
        ),
        ("npx absent", ""),
    ] {
        let query = format!("q={}", String::from_iter(byte_serialize(text.as_bytes())));
        assert_eq!(names(&app, &query).await, expected, "{text}");
        let found = export.search(&Query { text: text.to_owned(), ..Query::default() }).await;
        assert_eq!(Vec::from_iter(found.unwrap().into_iter().map(|e| e.name)).join(" "), expected);
    }
}

async fn entries_that_an_earlier_release_listed_are_listed_again(app: App) {
    let id = app.evaluated("npm:notes@1.0.0", does_not_start()).await;
    app.notify(&app.reviewer().await, id, "1.0.0").await;
    app.pass(days(7)).await;
    let settings = app.registry.settings();
    let file = format!("sqlite://{}", settings.sqlite_file().display());
    let db = sqlx::AnyPool::connect(settings.database.as_deref().unwrap_or(&file)).await.unwrap();
    for as_it_was in [
        "DELETE FROM published_terms",
        r#"UPDATE published_versions SET document = REPLACE(REPLACE(document,
            '"security_tested":false', '"security_tested":true'), '--seed 0', '--env=API_KEY=hunter2')"#,
        include_str!("../../migrations/0006_relist.sql"),
    ] {
        db.execute(as_it_was).await.unwrap();
    }
    let path = format!("/api/entries/{id}");
    assert!(app.get(&path).await.text.contains("hunter2"));

    app.registry.follow_schedule(&Default::default()).await.unwrap();
    assert_eq!(names(&app, "q=npx+notes").await, "notes");
    let release = app.get(&path).await.json()["release"].take();
    assert_eq!(release["score"]["security_tested"], false);
    let command = "mcp-verdict check npm:notes@1.0.0 '--env=API_KEY={secret}'";
    assert_eq!(release["evaluations"][0]["command"], command);
}
