"""The CRF on a CPU: `partition` for training, and `trellis` to decode for every backend."""
