# A first run, of about a minute: the general model learns a part of People's Daily, January 1998
# (Peking University and Fujitsu), and its conventions. The text comes with the `demo` extra.
data:
  name: peoples-daily
  limit: 2500
output: runs/demo
train:
  start_from: general
  schedule: linear
  epochs: 2
