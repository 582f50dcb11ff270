GOOSE_PROVIDER: example
extensions:
  developer:
    type: builtin
    enabled: true
  fetch:
    type: stdio
    cmd: uvx
    args: [example-fetch]
    envs: { AGENT: private-agent }
    env_keys: [FETCH_KEY]
    enabled: true
  wiki:
    type: streamable_http
    uri: https://wiki.example.com/mcp
    enabled: true
