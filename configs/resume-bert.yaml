# Resume NER with a frozen BERT under the lattice. Needs the `transformers` and `vectors` extras.
data:
  name: resume
output: runs/resume-bert
lexicon:
  sources: [jieba, synonyms]
vectors:
  words: synonyms
model:
  transformer: google-bert/bert-base-chinese
train:
  transformer_rate: 0
  epochs: 5
  schedule: linear
