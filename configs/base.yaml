# The base that ships, for `latticener pretrain`. Needs the `transformers` and `vectors` extras.
# docs/pretrained.md has the whole recipe.
pretrain:
  raw: runs/open-data/raw.txt
  teacher: runs/general-teacher
output: runs/base
vectors:
  chars: {source: google-bert/bert-base-chinese, dimensions: 256}
  words: synonyms
train:
  base: none
  epochs: 7
