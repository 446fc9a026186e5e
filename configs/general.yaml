# The general model that ships: the base, taught the open labels and its teacher's entities.
# docs/pretrained.md has the whole recipe.
data:
  train: [runs/open-data/train.jsonl, runs/open-data/latin.jsonl]
  dev: runs/open-data/dev.jsonl
output: runs/general
distill:
  teachers: runs/general-teacher
  raw: runs/open-data/raw.txt
train:
  epochs: 3
  max_length: 128
  schedule: linear
  learning_rate: 0.004
  dropout: 0.2
  anchor: 0.003
  averaging: 0.2
  margin: 1
