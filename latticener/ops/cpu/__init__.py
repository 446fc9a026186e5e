"""What the CPU kernels are built from: vectors, a matrix product, a compiler and threads."""
