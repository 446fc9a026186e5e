# MSRA (SIGHAN 2006), with the defaults, from your own copy under $LATTICENER_DATA.
data:
  name: msra
output: runs/msra
