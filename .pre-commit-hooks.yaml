- id: touchstone
  name: Touchstone's commit gates
  description: Refuses dead code, and complexity that tests do not cover. Needs touchstone on the PATH.
  entry: touchstone pre-commit --
  language: system
  always_run: true
  require_serial: true
  stages: [pre-commit]
