# Weibo NER with a frozen BERT under the lattice. Needs the `transformers` and `vectors` extras.
data:
  name: weibo
output: runs/weibo-bert
lexicon:
  sources: [jieba, synonyms]
vectors:
  words: synonyms
model:
  transformer: google-bert/bert-base-chinese
train:
  transformer_rate: 0
  epochs: 10
