# CLUENER (Xu et al. 2020), from your own copy under $LATTICENER_DATA. Needs the `vectors` extra.
# Its test labels are not public, so its dev set is the test here, and dev comes from train.
data:
  name: cluener
  dev_share: 0.05
output: runs/cluener
lexicon:
  sources: [jieba, synonyms]
vectors:
  chars: {source: google-bert/bert-base-chinese, dimensions: 256}
  words: synonyms
model:
  layers: 2
train:
  epochs: 16
