# Weibo NER (Peng and Dredze 2015). The data is downloaded once. Needs the `vectors` extra.
data:
  name: weibo
output: runs/weibo
lexicon:
  sources: [jieba, synonyms]
vectors:
  chars: {source: google-bert/bert-base-chinese, dimensions: 256}
  words: synonyms
