# The general model that ships, for `latticener pretrain`. Needs the `transformers` and `vectors`
# extras. docs/teachers.md has the whole recipe.
pretrain:
  teacher: runs/general-teacher
  raw:
    - runs/general-data/raw.jsonl
    - runs/general-data/teacher.jsonl
    - runs/general-data/completed.jsonl
data:
  train:
    - runs/general-data/train.jsonl
    - runs/general-data/completed.jsonl
    - runs/general-data/made-up.jsonl
  dev: runs/general-data/dev.jsonl
output: runs/general
model:
  top_size: 48
vectors:
  words: synonyms
train:
  base: none
  epochs: 6
  batch_size: 48
  margin: 1
  run_on_rate: 0.2
  added_words: true
