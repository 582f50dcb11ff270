name: Local
version: 1.0.0
mcpServers:
  - name: Base de données
    command: npx
    args:
      - -y
      - example-sqlite
      - /Users/private/shop.db
    env:
      API_TOKEN: ${{ secrets.API_TOKEN }}
  - uses: example/block
