"""The lattice recurrence: a plain twin, and fused kernels for each kind of device."""
