# A baseline: an LSTM over characters, bigrams and jieba's segmentation tags.
# For another corpus, add data.name=weibo, or data.train=FILE.
data:
  name: resume
output: runs/baseline-segments
model:
  encoder: lstm
  word_features: false
  char_profiles: false
train:
  base: none
