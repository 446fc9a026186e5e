# A baseline: SoftLexicon (Ma et al. 2020), with bigrams.
# For another corpus, add data.name=weibo, or data.train=FILE.
data:
  name: resume
output: runs/baseline-softlexicon
model:
  encoder: softlexicon
  context_size: 192
  segment_size: 0
  word_features: false
  char_profiles: false
train:
  base: none
