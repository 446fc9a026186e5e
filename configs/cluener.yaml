# CLUENER (Xu et al. 2020), with the defaults, from your own copy under $LATTICENER_DATA.
# Its test labels are not public, so its dev set is the test here, and dev comes from train.
data:
  name: cluener
  dev_share: 0.05
output: runs/cluener
