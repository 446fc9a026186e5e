# FLAT on Resume: latticener train examples/flat.yaml --code examples/flat.py
# For another corpus, add data.name=weibo, or data.train=FILE.
data:
  name: resume
output: runs/flat
model:
  encoder: flat
  encoder_options: {heads: 8}
  hidden_size: 128
  context_size: 0  # It attends to the words themselves.
train:
  base: none
  learning_rate: 0.002
  embedding_rate: 1
