# A first run, of about a minute: a small model on a part of People's Daily, January 1998
# (Peking University and Fujitsu). The text comes with the `demo` extra.
data:
  name: peoples-daily
  limit: 2500
output: runs/demo
model:
  char_size: 48
  word_size: 32
  context_size: 32
  hidden_size: 64
train:
  dropout: 0.2
  schedule: linear
  epochs: 4
  learning_rate: 0.015
  bucket: 8
