"""The built-in kernels: one adapter for each runtime, and the lowering that they share."""
