name: vet

on:
  pull_request:

permissions:
  contents: read

jobs:
  agent-files:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # vet never fetches its baseline
          persist-credentials: false
      - uses: skillvet/skillvet/.github/actions/vet@main
