"""The linear-chain CRF: a plain reference, and fused kernels for each kind of device."""
