- id: pitfalls-staged
  name: pitfalls (staged changes)
  entry: pitfalls git-hook pre-commit
  language: python
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-commit]
- id: pitfalls-message
  name: pitfalls (commit message)
  entry: pitfalls git-hook commit-msg
  language: python
  always_run: true
  minimum_pre_commit_version: "3.2.0"
  stages: [commit-msg]
- id: pitfalls-push
  name: pitfalls (evidence before a push)
  entry: pitfalls git-hook pre-push
  language: python
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-push]
