- id: vet-diff
  name: vet diff
  description: Stop a commit that makes the agent files worse.
  entry: vet diff --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: vet-check
  name: vet check
  description: Stop a commit while the agent files fail the project's gate.
  entry: vet check
  language: golang
  pass_filenames: false
  always_run: true
