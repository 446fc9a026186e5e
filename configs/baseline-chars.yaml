# A baseline: an LSTM over characters alone.
# For another corpus, add data.name=weibo, or data.train=FILE.
data:
  name: resume
output: runs/baseline-chars
model:
  encoder: lstm
  bigram_size: 0
  segment_size: 0
  char_profiles: false
train:
  base: none
