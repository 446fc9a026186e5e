# Resume NER (Zhang and Yang 2018), with the defaults. The data is downloaded once.
data:
  name: resume
output: runs/resume
