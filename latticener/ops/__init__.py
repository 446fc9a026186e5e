"""Tensor operations. Each fused kernel sits beside a plain PyTorch twin."""
