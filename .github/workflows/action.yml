# An example of the Action, run on one of this repository's test servers.
name: Action

on: workflow_dispatch

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: verdict
        uses: ./
        with:
          command: node honest.mjs store
          working-directory: crates/mcp-verdict/tests/servers
          options: --seed 1
          min-grade: A
          upload-sarif: true
      - if: ${{ !cancelled() && steps.verdict.outputs.folder != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: mcp-verdict
          path: ${{ steps.verdict.outputs.folder }}
