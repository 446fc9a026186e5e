# Resume NER with a fine-tuned BERT under the lattice. Needs the `transformers` extra.
data:
  name: resume
output: runs/resume-bert
model:
  transformer: google-bert/bert-base-chinese
