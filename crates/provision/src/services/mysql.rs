use super::service::{Service, name};

pub static SERVICE: Service = Service {
    name: "mysql",
    title: "MySQL",
    words: "mysql mariadb",
    drivers: "mysql mysql2 mariadb mysql-connector-python pymysql aiomysql asyncmy mysqlclient",
    packages: &["mysql-server 9.*", "mysql-client 9.*"],
    port: 3306,
    url: "mysql://dummy:dummy@127.0.0.1:3306/sample",
    account: Some("dummy"),
    database: "sample",
    variables: &[],
    client_files: &[],
    make: "printf '%s\\n' '[mysqld]' datadir=$PWD/data socket=/tmp/mysql.sock bind-address=127.0.0.1 mysqlx=0 \
            skip-name-resolve skip-log-bin innodb-redo-log-capacity=8M innodb-doublewrite=0 \
            innodb-flush-log-at-trx-commit=0 innodb-use-native-aio=0 performance-schema=0 secure-file-priv=NULL >my.cnf
        mysqld --defaults-file=$PWD/my.cnf --initialize-insecure",
    start: "exec mysqld --defaults-file=$PWD/my.cnf",
    // Until a user has signed in once after a start, some drivers refuse to send a password without TLS.
    is_ready: "mysql -S /tmp/mysql.sock -u root -e 'DO 1'
        mysql -S /tmp/mysql.sock -u dummy -pdummy -e 'DO 1' || [ ! -d data/sample ]",
    set_up: "mysql -S /tmp/mysql.sock -u root -e \"CREATE DATABASE sample; CREATE USER dummy IDENTIFIED BY 'dummy';
            GRANT ALL ON sample.* TO dummy; GRANT PROCESS ON *.* TO dummy\"",
    load: "mysql -S /tmp/mysql.sock -u dummy -pdummy sample <$SEED",
    seed: include_str!("seeds/mysql.sql"),
    dump: "mysqldump -S /tmp/mysql.sock -u root --compact --skip-lock-tables --skip-extended-insert --set-gtid-purged=OFF sample",
    names: &[name("database db schema", "", r#"["sample"]"#), name("table object", "", r#"["items"]"#)],
};
