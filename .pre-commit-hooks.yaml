- id: minutebook
  name: minutebook inspect
  description: Says which of the team's decisions bear on the staged change, and which it seems to break.
  entry: minutebook inspect --staged
  language: python
  pass_filenames: false
  # A commit that only deletes files has none to pass.
  always_run: true
  # pre-commit otherwise hides what a passing hook says.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
