"""The shipped training configs, which an installed package accepts by bare name."""
