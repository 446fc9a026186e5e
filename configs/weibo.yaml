# Weibo NER (Peng and Dredze 2015), with the defaults. The data is downloaded once.
data:
  name: weibo
output: runs/weibo
