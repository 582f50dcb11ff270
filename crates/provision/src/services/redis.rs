use super::service::{Service, name};

pub static SERVICE: Service = Service {
    name: "redis",
    title: "Redis",
    words: "redis valkey",
    drivers: "redis ioredis iovalkey @redis/client aioredis valkey",
    packages: &["redis-server 8.*"],
    port: 6379,
    url: "redis://127.0.0.1:6379/0",
    account: None,
    database: "0",
    variables: &[],
    client_files: &[],
    make: ":",
    start: "exec redis-server --bind 127.0.0.1 --save 86400 1",
    is_ready: "redis-cli -e PING",
    set_up: ":",
    load: "redis-cli <$SEED >/tmp/loaded; ! grep -E '^(ERR|WRONGTYPE|Invalid)' /tmp/loaded",
    seed: include_str!("seeds/redis.txt"),
    dump: "redis-cli --raw EVAL \"
        local reads = {string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'},
            list = {'LRANGE', 0, -1}, zset = {'ZRANGE', 0, -1}, stream = {'XRANGE', '-', '+'}}
        local all, keys = {}, redis.call('KEYS', '*')
        table.sort(keys)
        for _, key in ipairs(keys) do
            local read = reads[redis.call('TYPE', key).ok]
            table.insert(all, {key, redis.call(read[1], key, unpack(read, 2))})
        end
        return all\" 0",
    // A command for one type is refused on a key of another.
    names: &[
        name("key field", "hget hset hdel hexist hincrby", r#"["name", "item:juniper"]"#),
        name("key name", "hash hget hset hdel hexist hgetall hincrby hkey", r#"["item:juniper"]"#),
        name("key name", "lpush rpush lpop rpop lrange llen lrem lindex", r#"["queue"]"#),
        name("key name", "sadd srem smember sismember scard", r#"["tags"]"#),
        name("key name", "zadd zrem zrange zscore zcard zrank", r#"["scores"]"#),
        name("group", "", r#"["sample"]"#),
        name(
            "key name stream",
            "xadd xdel xrange xread xreadgroup xack xlen xgroup stream",
            r#"["events"]"#,
        ),
        name("id", "xdel xack", r#"["1-1"]"#),
        name("key", "incr decr incrby", r#"["counter"]"#),
        name("key name", "expire rename delete del", r#"["spare:1", "spare:2", "spare:3"]"#),
        name("key", "get type ttl exist", r#"["greeting"]"#),
        name("pattern match", "key scan list", r#"["*"]"#),
    ],
};
