"""The lattice recurrence: a plain reference, and fused kernels for each kind of device."""
