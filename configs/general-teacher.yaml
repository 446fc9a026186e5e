# The teacher of the models that ship: a frozen BERT under the lattice, on the open labels.
# Needs the `transformers` extra. docs/pretrained.md has the whole recipe.
data:
  train: runs/open-data/train.jsonl
  dev: runs/open-data/dev.jsonl
output: runs/general-teacher
text:  # The text that it labels is plain already.
  variants: false
  invisible: false
model:
  transformer: google-bert/bert-base-chinese
train:
  transformer_rate: 0
  epochs: 5
  schedule: linear
  learning_rate: 0.004
  added_words: false
