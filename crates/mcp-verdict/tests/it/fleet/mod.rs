//! Several `serve` and `worker` processes on one PostgreSQL.

mod processes;

use std::fs;

use serde_json::{Value, json};

use crate::binary::{run, verdict};
use crate::packages;
use processes::{Fleet, psql, succeed};

const DONE: &str = "evaluations WHERE state = 'done'";
const OVER: &str = "evaluations WHERE available_at IS NULL";

#[test]
fn every_job_counts_once_while_workers_are_killed_and_the_database_restarts() {
    let mut fleet = Fleet::new(2);
    fleet.add(["fatal", "slow-1", "slow-2", "slow-3"]);
    fleet.add((0..197).map(|n| format!("server-{n}")));
    fs::write(fleet.path("hold"), "").unwrap();
    let mut workers = ["a", "b", "c"].map(|name| {
        let mut command = fleet.worker(name);
        (fleet.spawn(&mut command), command)
    });
    // As systemd would, this starts again each worker that has ended.
    let run_until =
        |workers: &mut [(processes::Process, _); 3], fleet: &Fleet, is_so: &dyn Fn() -> bool| {
            fleet.until(|| {
                for (process, command) in workers.iter_mut() {
                    if process.0.try_wait().unwrap().is_some() {
                        *process = fleet.spawn(command);
                    }
                }
                is_so()
            });
        };
    let begun = |fleet: &Fleet, name| fleet.read("begun").matches(name).count();

    run_until(&mut workers, &fleet, &|| begun(&fleet, "slow") >= 3);
    workers.iter_mut().for_each(|(process, _)| process.0.kill().unwrap());
    fs::remove_file(fleet.path("hold")).unwrap();
    for (turn, jobs) in [20, 50, 80, 110, 140].into_iter().enumerate() {
        run_until(&mut workers, &fleet, &|| begun(&fleet, "server") >= jobs);
        workers[turn % 3].0.0.kill().unwrap();
        if turn % 2 == 1 {
            fleet.postgres("stop");
            fleet.postgres("start");
        }
    }
    assert!(fleet.serves.iter_mut().all(|serve| serve.0.try_wait().unwrap().is_none()));
    fleet.serves.remove(0);
    run_until(&mut workers, &fleet, &|| begun(&fleet, "fatal") >= 5);
    run_until(&mut workers, &fleet, &|| fleet.count(OVER) == 201);

    assert_eq!((fleet.count(DONE), fleet.count("evidence")), (200, 200));
    assert_eq!(fleet.count("evaluations WHERE launch LIKE '%slow%' AND attempts > 1"), 3);
    let scores = "SELECT COUNT(*), (score->>'composite')::float, score->>'confidence' FROM
        (SELECT document::json->'score' AS score FROM published_entries) s GROUP BY 2, 3";
    assert_eq!(fleet.sql(scores), "200|97|0.5", "recomputed, and from one evaluation each");
    assert_eq!(fleet.count("evaluations WHERE worker IS NULL"), 0);
    fleet.until(|| fleet.count("apalis.jobs") == 0);

    let listed: Value = fleet.admin(&["given-up", "--format", "json"]).parse().unwrap();
    let [fatal] = &listed["evaluations"].as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!((&fatal["target"], &fatal["attempts"]), (&json!("npm:fatal@1.0.0"), &json!(5)));
    assert_eq!(begun(&fleet, "fatal"), 5);
    drop(workers);
    assert_eq!(fleet.admin(&["retry", fatal["evaluation_id"].as_str().unwrap()]), "1 queued again");
    assert_eq!(fleet.admin(&["given-up"]), "");
}

#[test]
fn a_worker_holds_only_a_queue_role_and_a_token_that_can_be_revoked() {
    let fleet = Fleet::new(1);
    let any_right = "pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND (
        has_table_privilege('mcp_verdict_worker', oid, 'DELETE, TRUNCATE, TRIGGER') OR
        has_any_column_privilege('mcp_verdict_worker', oid, 'SELECT, INSERT, UPDATE'))";
    assert_eq!(fleet.count(any_right), 0);
    assert!(fleet.count(&any_right.replace("mcp_verdict_worker", "verdict")) > 10);
    for statement in ["TABLE evidence", "DELETE FROM apalis.jobs", "CREATE TABLE mine ()"] {
        run(&mut psql(&fleet.queue(), statement)).assert_refused(1, "permission denied");
    }
    let mut command = fleet.worker("a");
    run(command.env("MCP_VERDICT_QUEUE", &fleet.database)).assert_refused(2, "own tables");
    run(fleet.worker("a").args(["--token", "guess"])).assert_refused(2, "unknown or revoked");

    fleet.add(["first", "slow"]);
    fs::write(fleet.path("hold"), "").unwrap();
    let is_begun = |times| fleet.read("begun").matches("slow").count() == times;
    let mut worker = fleet.spawn(&mut fleet.worker("a"));
    fleet.until(|| is_begun(1));
    worker.signal("TERM");
    assert_eq!(worker.0.wait().unwrap().code(), Some(0));
    assert_eq!(fleet.count("evaluations WHERE attempts = 0"), 1, "a stop costs no attempt");
    let environment = fleet.read("environment");
    assert!(!environment.contains("WORKER_TOKEN") && !environment.contains("postgres://"));

    let mut worker = fleet.spawn(&mut fleet.worker("a"));
    fleet.until(|| is_begun(2));
    fleet.admin(&["revoke-worker", "a"]);
    fs::remove_file(fleet.path("hold")).unwrap();
    assert_eq!(worker.0.wait().unwrap().code(), Some(2));
    assert_eq!(fleet.count("evaluations WHERE launch LIKE '%slow%' AND state = 'done'"), 0);
    assert!(fleet.admin(&["workers"]).starts_with("revoked"));
}

#[test]
fn an_unfit_machine_takes_no_job_and_keeps_no_result() {
    let fleet = Fleet::new(1);
    fleet.add(["slow"]);
    // That file system never has a free block.
    let full = fleet.spawn(fleet.worker("full").env("TMPDIR", "/proc"));
    fs::write(fleet.path("broken"), "").unwrap();
    let mut report: serde_json::Value = serde_json::from_str(&fleet.read("report.json")).unwrap();
    report["evaluations"][0]["duration_ms"] = json!(1e8);
    report["evaluations"][0]["timing"] = json!({"delay_ms": 1e8 - 10.0});
    fs::write(fleet.path("report.json"), report.to_string()).unwrap();
    let _worker = fleet.spawn(&mut fleet.worker("a"));
    fleet.until_logged("less free than --min-free");
    fleet.until_logged("sandbox: it does not start");
    assert_eq!(fleet.count("evaluations WHERE attempts > 0"), 0);
    drop(full);

    fs::remove_file(fleet.path("broken")).unwrap();
    fleet.until(|| fleet.count("evaluations WHERE trouble LIKE '%overloaded%'") == 1);
    assert_eq!((fleet.count("evidence"), fleet.count(OVER)), (0, 0));
}

#[test]
fn a_real_package_is_graded_and_an_outage_of_its_registry_is_not() {
    let (fleet, packages) = (Fleet::new(1), packages::Registry::start());
    let main = "#!/usr/bin/env node
        import { number, serve, tool } from './lib.mjs';
        serve([tool('add', 'Add two numbers', { a: number, b: number }, ({ a, b }) => a + b)]);";
    let files = [("main.mjs", main), ("lib.mjs", include_str!("../../servers/lib.mjs"))];
    for name in ["adder", "later"] {
        packages.npm(
            json!({"name": name, "version": "1.0.0", "bin": "main.mjs"}),
            "2024-01-01",
            &files,
        );
    }
    let mut command = fleet.worker("a");
    command.env_remove("MCP_VERDICT_EVALUATOR").env_remove("NPM_CONFIG_REGISTRY");
    command.env("npm_config_registry", format!("http://{}", packages.address));
    let _worker = fleet.spawn(command.env("npm_config_fetch_retries", "0"));

    fleet.add(["adder"]);
    fleet.until(|| fleet.count(OVER) == 1);
    assert!(fleet.admin(&["list"]).contains("published"), "{}", fleet.read("log"));

    packages.go_down();
    fleet.add(["later"]);
    fleet.until(|| fleet.count("evaluations WHERE trouble LIKE '%cannot fetch%'") == 1);
    assert_eq!((fleet.count("evidence"), fleet.count(OVER)), (1, 1));
}

/// The rows are made from the schema, so a table that is added later is tested too.
#[test]
fn a_backup_and_a_move_carry_every_column_of_every_table() {
    let fleet = Fleet::bare();
    let mut list = verdict(&["admin", "list", "--database", &fleet.database]);
    run(&mut list).assert_refused(2, "there is no registry in that database");
    fleet.admin(&["queue-role"]);
    let tables = fleet.sql(
        "SELECT table_name, string_agg(CASE data_type WHEN 'text' THEN '''é''' WHEN 'bigint'
             THEN '5000000000' ELSE '0.25' END, ',' ORDER BY ordinal_position)
         FROM information_schema.columns WHERE table_schema = 'public' AND table_name !~ '^_sqlx'
         GROUP BY 1 ORDER BY quote_ident(table_name)::regclass::oid",
    );
    let for_each = |statement: fn(&str, &str) -> String| -> String {
        tables.lines().flat_map(|line| line.split_once('|')).map(|(a, b)| statement(a, b)).collect()
    };
    fleet.sql(&for_each(|table, values| format!("INSERT INTO {table} VALUES ({values});")));
    let everything = for_each(|table, _| format!("SELECT t::text FROM {table} t UNION ALL "));
    let everything = everything + "SELECT '' ORDER BY 1";
    let before = fleet.sql(&everything);
    assert_eq!(before.lines().count(), tables.lines().count());

    let backup = fleet.path("backup.db");
    let on_sqlite = |args: &[&str]| {
        let mut command = verdict(&["admin"]);
        command.args(args).env("MCP_VERDICT_DATA", fleet.path("sqlite"));
        command
    };
    fleet.admin(&["backup", backup.to_str().unwrap()]);
    run(&mut on_sqlite(&["move-to", &fleet.database])).assert_refused(2, "there is no registry");
    succeed(&mut on_sqlite(&["restore", backup.to_str().unwrap()]));
    run(&mut on_sqlite(&["move-to", &fleet.database])).assert_refused(2, "is not empty");
    succeed(&mut on_sqlite(&["retry", "--all"]));

    fleet.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    succeed(&mut on_sqlite(&["move-to", &fleet.database]));
    assert_eq!(fleet.count("acts WHERE seq > 5000000000"), 1, "a refused move seals nothing");
    assert_eq!(fleet.sql(&everything.replace(" acts t", " acts t WHERE seq = 5000000000")), before);
    run(&mut on_sqlite(&["add", "npm:late"])).assert_refused(4, "has moved to PostgreSQL");
}
