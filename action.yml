name: MCP Verdict
description: Tests an MCP server in a sandbox, and fails the job below a grade
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: The command that starts your server, such as `node build/index.js`. Quotes group words; nothing is expanded
  target:
    description: In place of `command`, anything else that `check` takes, such as `npm:NAME@VERSION`
  args:
    description: The server's arguments, split as `command` is
  options:
    description: More options for `check`, such as `--seed 1 --env API_KEY`, split as `command` is
  min-grade:
    description: The job fails below this letter, with no grade, or on any high flag
    default: B
  fail-on:
    description: With `broken`, the job also fails if any tool is broken, whatever the grade
  accept:
    description: With `stand-in`, a grade against a stand-in for a web API can pass
  baseline:
    description: An earlier JSON report. The job also fails on a regression from it
  working-directory:
    description: The folder that the server runs in, and that other paths start from
    default: .
  upload-sarif:
    description: "Whether to send the findings to code scanning, which needs `security-events: write`"
    default: "false"
  binary:
    description: The path of an mcp-verdict to use. Without it, one is built and cached

outputs:
  verdict:
    description: One line, such as `Grade A 98.1 · 9 of 9 tools judged · 7 verified · confidence 0.50`
    value: ${{ steps.check.outputs.verdict }}
  report:
    description: The path of the JSON report
    value: ${{ steps.check.outputs.report }}
  sarif:
    description: The path of the SARIF file
    value: ${{ steps.check.outputs.sarif }}
  folder:
    description: The folder of report.json, report.md, report.sarif, report.xml and report.html
    value: ${{ steps.check.outputs.folder }}

# Inputs reach the script only as variables, never inside `run`.
runs:
  using: composite
  steps:
    - id: build
      name: Name the build
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" name'
      env:
        INPUT_BINARY: ${{ inputs.binary }}
      working-directory: ${{ inputs.working-directory }}
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.binary }}
    - name: Set up the sandbox
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'
      env:
        VERDICT: ${{ steps.build.outputs.binary }}
    # Saved before the gate, since a failed job saves nothing at its end.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.binary }}
    - id: check
      name: Check the server
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" check'
      working-directory: ${{ inputs.working-directory }}
      env:
        VERDICT: ${{ steps.build.outputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_MIN_GRADE: ${{ inputs.min-grade }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_BASELINE: ${{ inputs.baseline }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
