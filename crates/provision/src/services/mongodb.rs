use super::service::{Service, name};

pub static SERVICE: Service = Service {
    name: "mongodb",
    title: "MongoDB",
    words: "mongodb mongo mdb",
    drivers: "mongodb mongoose pymongo motor",
    packages: &["mongodb 8.*", "pymongo", "python 3.12.*"],
    port: 27017,
    url: "mongodb://127.0.0.1:27017/sample",
    account: None,
    database: "sample",
    variables: &[],
    client_files: &[],
    make: "mkdir data",
    // A journal is of no use after a clean end, and would take 200 MiB.
    start: "rm -rf data/journal
        exec mongod --dbpath data --bind_ip 127.0.0.1 --nounixsocket --quiet --wiredTigerCacheSizeGB 0.25 \
            --wiredTigerEngineConfigString 'log=(file_max=1MB,prealloc=false)' \
            --setParameter diagnosticDataCollectionEnabled=false",
    is_ready: ":",
    set_up: ":",
    load: "python -c \"import bson.json_util, pymongo
for name, documents in bson.json_util.loads(open('$SEED').read()).items():
    pymongo.MongoClient().sample[name].insert_many(documents)\"",
    seed: include_str!("seeds/mongodb.json"),
    dump: "python -c \"import json, pymongo
client = pymongo.MongoClient()
for database in sorted(set(client.list_database_names()) - {'admin', 'config', 'local'}):
    for name in sorted(client[database].list_collection_names()):
        print(database, name, json.dumps(list(client[database][name].find()), default=str, ensure_ascii=False))\"",
    names: &[
        name("string uri url", "connect connection", r#"["mongodb://127.0.0.1:27017/sample"]"#),
        name("database db", "", r#"["sample"]"#),
        name("collection", "create", r#"["juniper"]"#),
        name("collection", "drop rename", r#"["orders", "juniper"]"#),
        name("collection", "", r#"["items"]"#),
        name("pipeline", "db database", r#"[[{"$documents": [{"name": "Juniper"}]}]]"#),
        name("pipeline", "", r#"[[{"$match": {"name": "Juniper"}}]]"#),
        name("update", "", r#"[{"$set": {"quantity": 4}}]"#),
        name("key", "index", r#"[{"name": 1}]"#),
        name("name", "index", r#"["name_1"]"#),
    ],
};
