# A last, gentle pass for the general model, over labels alone. docs/teachers.md has the recipe.
data:
  train:
    - runs/general-data/teacher.jsonl
    - runs/general-data/completed.jsonl
    - runs/general-data/made-up.jsonl
    - runs/general-data/latin.jsonl
  dev: runs/general-data/dev.jsonl
output: runs/general-finish
train:
  start_from: runs/general
  epochs: 1
  batch_size: 48
  max_length: 128
  schedule: linear
  learning_rate: 0.0008
  dropout: 0.1
  unknown_rate: 0.02
  anchor: 0.01
  averaging: 0
  margin: 1
  run_on_rate: 0.2
