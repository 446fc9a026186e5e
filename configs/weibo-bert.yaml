# Weibo NER with a fine-tuned BERT under the lattice. Needs the `transformers` extra.
data:
  name: weibo
output: runs/weibo-bert
model:
  transformer: google-bert/bert-base-chinese
