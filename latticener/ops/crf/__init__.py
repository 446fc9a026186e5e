"""The linear-chain CRF: a plain twin, and fused kernels for each kind of device."""
