# MSRA (SIGHAN 2006), from your own copy under $LATTICENER_DATA. Needs the `vectors` extra.
data:
  name: msra
output: runs/msra
lexicon:
  sources: [jieba, synonyms]
vectors:
  chars: {source: google-bert/bert-base-chinese, dimensions: 256}
  words: synonyms
model:
  layers: 2
train:
  schedule: linear
  warmup: 485
  weight_decay: 0.0425
  averaging: 0.2
