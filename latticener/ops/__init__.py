"""The lattice and the CRF, each as fused kernels and as a reference in plain PyTorch."""
