use super::service::{Service, name};

pub static SERVICE: Service = Service {
    name: "postgres",
    title: "PostgreSQL",
    words: "postgres postgresql pg pgsql",
    drivers: "pg postgres pg-promise slonik psycopg psycopg2 psycopg2-binary psycopg-binary asyncpg pg8000",
    packages: &["postgresql 18.*"],
    port: 5432,
    url: "postgresql://dummy:dummy@127.0.0.1:5432/sample?sslmode=disable",
    account: Some("dummy"),
    database: "sample",
    variables: &[
        ("PGHOST", "127.0.0.1"),
        ("PGUSER", "dummy"),
        ("PGPASSWORD", "dummy"),
        ("PGDATABASE", "sample"),
    ],
    client_files: &[],
    // A superuser could read files and run programs, so only our own socket leads to one.
    make: "initdb -D data -U owner -E UTF8 --locale=C --wal-segsize=1 --no-sync
        printf 'local all all trust\\nhost all dummy all trust\\n' >data/pg_hba.conf",
    start: "chmod 700 data
        exec postgres -D data -k /tmp -h 127.0.0.1 -F -c shared_buffers=16MB -c autovacuum=off \
            -c shared_preload_libraries=pg_stat_statements -c io_method=sync -c jit=off",
    is_ready: "pg_isready -q -h /tmp -U owner -d postgres",
    set_up: "psql -h /tmp -U owner -v ON_ERROR_STOP=1 postgres -c 'CREATE ROLE dummy LOGIN CREATEDB IN ROLE pg_monitor' \
            -c 'CREATE DATABASE sample OWNER dummy' -c '\\c sample' -c 'CREATE EXTENSION pg_stat_statements'",
    load: "psql -q -h /tmp -U dummy -v ON_ERROR_STOP=1 -f $SEED sample",
    seed: include_str!("seeds/postgres.sql"),
    dump: "pg_dump -h /tmp -U owner --data-only --inserts --restrict-key=ours --lock-wait-timeout=2000 sample",
    names: &[
        name("schema", "", r#"["public"]"#),
        name("database db", "", r#"["sample"]"#),
        name("table object relation", "", r#"["items"]"#),
    ],
};
