name: score-history

on:
  workflow_call:
    inputs:
      path:
        description: The project to check.
        type: string
        default: .
      retention-days:
        description: How long the artifact is kept.
        type: number
        default: 30
      name:
        description: The start of the artifact's name. Give each project of a repository its own.
        type: string
        default: vet-score
      version:
        description: The tag or commit of vet to use.
        type: string
        default: main
    outputs:
      score:
        value: ${{ jobs.snapshot.outputs.score }}
      grade:
        value: ${{ jobs.snapshot.outputs.grade }}
      artifact:
        value: ${{ jobs.snapshot.outputs.artifact }}

permissions:
  contents: read

jobs:
  snapshot:
    runs-on: ubuntu-latest
    env:
      ARTIFACT: ${{ inputs.name }}-${{ github.sha }}-${{ github.run_attempt }}
    outputs:
      score: ${{ steps.vet.outputs.score }}
      grade: ${{ steps.vet.outputs.grade }}
      artifact: ${{ env.ARTIFACT }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: ">=1.26.8"
          cache: false
      - name: Install vet
        env:
          VERSION: ${{ inputs.version }}
        run: GOBIN="$RUNNER_TEMP/vet-bin" go install "github.com/skillvet/skillvet/cmd/vet@$VERSION"
      - id: vet
        env:
          TARGET: ${{ inputs.path }}
        run: |
          out=$RUNNER_TEMP/vet-history
          mkdir -p "$out"
          "$RUNNER_TEMP/vet-bin/vet" check --github --fail-on never --fail-under 0 \
            --also "snapshot=$out/snapshot.json" --also "json=$out/report.json" \
            --also "html=$out/report.html" --also "badge=$out/badge.svg" -- "$TARGET"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ env.ARTIFACT }}
          path: ${{ runner.temp }}/vet-history
          retention-days: ${{ inputs.retention-days }}
          if-no-files-found: error
