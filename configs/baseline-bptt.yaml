# A baseline: the hand-derived LSTM over characters alone.
# For another corpus, add data.name=weibo, or data.train=FILE.
data:
  name: resume
output: runs/baseline-bptt
model:
  encoder: bptt
  bigram_size: 0
  segment_size: 0
  char_profiles: false
train:
  base: none
