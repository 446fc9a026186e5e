# The recipe of Zhang and Yang (2018), as their code runs it. It needs their two vector files.
# For another corpus, add data.name=weibo, or data.train=FILE.
data:
  name: resume
output: runs/paper
text:
  digits: true
  width: false
  case: false
  variants: false
  invisible: false
lexicon:
  sources: [vectors/ctb.50d.vec]
vectors:
  chars: vectors/gigaword_chn.all.a2b.uni.ite50.vec
  words: vectors/ctb.50d.vec
model:
  char_size: 50
  word_size: 50
  hidden_size: 100
  word_table_per_direction: true
  bigram_size: 0
  segment_size: 0
  context_size: 0
  word_features: false
  char_profiles: false
  capitals: false
  bits: 16
  layout: false
train:
  base: none
  optimiser: sgd
  batch_size: 1
  learning_rate: 0.015
  embedding_rate: 1
  schedule: exponential
  decay: 0.95
  epochs: 100
  patience: null
  warmup: 0
  weight_decay: 0
  clip: null
  averaging: 0
  dropout: 0.5
  unknown_rate: 0
  margin: 0
  run_on_rate: 0
  added_words: false
