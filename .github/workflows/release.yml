# Builds the packages for both processors, tries each where it belongs, and publishes them for a tag.
name: Release

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The check of public items needs the last release.
          fetch-depth: 0
          persist-credentials: false
      - run: |
          scripts/release --arch x86_64 --arch aarch64 packages
          scripts/release --wheel --arch x86_64 --arch aarch64 packages
          scripts/release --npm --arch x86_64 --arch aarch64 packages
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test -f "packages/mcp-verdict-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages

  try:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: packages
      - run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          tar -xf packages/*-"$(uname -m)"-linux.tar.gz --strip-components=1 -C "$RUNNER_TEMP"
          scripts/try-release "$RUNNER_TEMP/bin/mcp-verdict"
          scripts/try-release uvx --from "$PWD"/packages/*_"$(uname -m)".whl mcp-verdict
          scripts/try-release npx --yes --package "$PWD"/packages/*.tgz mcp-verdict

  publish:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    # Both package registries must trust this workflow and environment, so no token is stored.
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: packages
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: |
          pipx run uv publish --trusted-publishing always packages/*.whl
          npm publish ./packages/*.tgz
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes packages/*.tar.gz*
        env:
          GH_TOKEN: ${{ github.token }}
