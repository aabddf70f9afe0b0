- id: touchstone
  name: Touchstone's commit gates
  description: Refuses dead code, and complexity that tests do not cover. Needs touchstone on the PATH.
  entry: touchstone check --staged
  language: system
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit]
