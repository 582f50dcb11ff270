//! A backup from either database restores into either.

use std::fs;

use verdict_registry::Error;

use crate::evidence::{dangerous, good};
use crate::harness::{App, CLIENT, Database, PASSWORD, days};

on_both_databases!(
    a_restored_registry_carries_on_where_the_backup_was_made,
    a_bad_backup_restores_nothing
);

async fn a_restored_registry_carries_on_where_the_backup_was_made(app: App) {
    let published = app.evaluated("npm:notes@1.0.0", good()).await;
    let held = app.evaluated("npm:risky@1.0.0", dangerous()).await;
    let link = app.notify(&app.reviewer().await, held, "1.0.0").await;
    app.add("npm:waiting@1.0.0").await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("back up?.db");
    app.registry.backup(&file).await.unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(matches!(app.registry.backup(&file).await, Err(Error::Invalid(_))));
    assert!(matches!(app.registry.restore(&file).await, Err(Error::Conflict(_))));

    for database in [Database::Sqlite, Database::Postgres] {
        let copy = App::new(database).await;
        copy.registry.restore(&file).await.unwrap();
        assert_eq!(copy.registry.list().await.unwrap(), app.registry.list().await.unwrap());
        for path in [format!("/api/entries/{published}/report"), "/api/entries?q=not".into()] {
            assert_eq!(copy.get(&path).await, app.get(&path).await);
        }
        copy.registry.sign_in(CLIENT, "reviewer", PASSWORD).await.unwrap();
        assert!(copy.link_in(link.path()).await.is_some());
        copy.work(good()).await;
        copy.pass(days(14)).await;
        assert!(copy.registry.score(held, None).await.unwrap().capped);
    }
}

async fn a_bad_backup_restores_nothing(app: App) {
    let source = App::new(Database::Sqlite).await;
    source.evaluated("npm:notes@1.0.0", good()).await;
    let file = source.registry.settings().data.join("backup.db");
    source.registry.backup(&file).await.unwrap();
    let whole = fs::read(&file).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"not a database", b""] {
        fs::write(&file, damaged).unwrap();
        assert!(matches!(app.registry.restore(&file).await, Err(Error::Invalid(_))));
    }
    assert!(app.registry.list().await.unwrap().is_empty());
}
