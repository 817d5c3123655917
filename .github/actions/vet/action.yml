name: vet
description: Fail a pull request that makes the repository's agent files worse.

inputs:
  command:
    description: diff, check, lock or scan.
    default: diff
  path:
    description: The repository or project, or for scan the source.
    default: .
  base-sha:
    description: The baseline of diff. The default is the base of the pull request, or what the push replaced.
  fail-on:
    description: Overrides the policy's level. For diff it applies to new findings.
  max-drop:
    description: Overrides how many points diff lets the score drop.
  fail-under:
    description: Overrides the lowest score that passes.
  output:
    description: The format of the log and of the report output.
    default: text
  sarif:
    description: A file to write SARIF to.

outputs:
  passed:
    description: true or false.
    value: ${{ steps.vet.outputs.passed }}
  verdict:
    description: benign, suspicious or malicious.
    value: ${{ steps.vet.outputs.verdict }}
  score:
    description: From 0 to 100.
    value: ${{ steps.vet.outputs.score }}
  grade:
    description: From A to F.
    value: ${{ steps.vet.outputs.grade }}
  findings:
    description: How many findings count.
    value: ${{ steps.vet.outputs.findings }}
  report:
    description: The report, in the format that the output input names.
    value: ${{ steps.vet.outputs.report }}
  base-score:
    description: The score of the baseline.
    value: ${{ steps.vet.outputs.base-score }}
  head-score:
    description: The score with the change.
    value: ${{ steps.vet.outputs.head-score }}
  delta:
    description: head-score less base-score.
    value: ${{ steps.vet.outputs.delta }}
  new-findings:
    description: How many findings are new.
    value: ${{ steps.vet.outputs.new-findings }}
  new-errors:
    description: How many of them are medium or worse.
    value: ${{ steps.vet.outputs.new-errors }}
  resolved-findings:
    description: How many findings are gone.
    value: ${{ steps.vet.outputs.resolved-findings }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: ">=1.26.8"
        cache: false
    - name: Build vet from the action's own commit
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../../.." -buildvcs=false -o "$RUNNER_TEMP/vet-bin/" ./cmd/vet
    - id: vet
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        TARGET: ${{ inputs.path }}
        BASE_SHA: ${{ inputs.base-sha }}
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_DROP: ${{ inputs.max-drop }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        OUTPUT: ${{ inputs.output }}
        SARIF: ${{ inputs.sarif }}
      run: |
        case "$COMMAND" in
          diff) target=(--path "$TARGET" -- ${BASE_SHA:+"$BASE_SHA"}) ;;
          lock) target=(--check -- "$TARGET") ;;
          check | scan) target=(-- "$TARGET") ;;
          *) echo "vet: the command must be diff, check, lock or scan" >&2; exit 2 ;;
        esac
        "$RUNNER_TEMP/vet-bin/vet" "$COMMAND" --github --format "$OUTPUT" \
          ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${MAX_DROP:+"--max-drop=$MAX_DROP"} \
          ${FAIL_UNDER:+"--fail-under=$FAIL_UNDER"} ${SARIF:+"--also=sarif=$SARIF"} "${target[@]}"
