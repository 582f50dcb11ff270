//! The ranked list, its filters and its pages.

use serde_json::json;
use verdict_registry::{Category, Launch};

use crate::evidence::{good, needs_a_key, with};
use crate::harness::App;

on_both_databases!(entries_are_ranked_filtered_and_paged);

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
