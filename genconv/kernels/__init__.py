"""Kernels under test: how they are named, called and kept apart from genconv."""
