# The general model's teacher: the first layers of BERT, frozen, under the lattice.
# scripts/general_teacher.py trains it. docs/teachers.md has the whole recipe.
data:
  train: runs/general-data/teacher.jsonl
  dev: runs/general-data/dev.jsonl
output: runs/general-teacher
text:  # The text that it labels is plain already.
  variants: false
  invisible: false
model:
  transformer: runs/bert-8-layers
  layout: false
vectors:
  words: synonyms
train:
  base: none
  transformer_rate: 0
  epochs: 3
  max_length: 128
  schedule: linear
  learning_rate: 0.004
  dropout: 0.2
  averaging: 0.15
  margin: 0  # Its draws should be as sure as it is right.
  run_on_rate: 0
  added_words: false
