# Resume NER with a frozen BERT under the lattice. Needs the `transformers` extra.
data:
  name: resume
output: runs/resume-bert
model:
  transformer: google-bert/bert-base-chinese
train:
  transformer_rate: 0
  epochs: 10
