"""Workloads that run from Python to the DOM of a real browser. Kernels import this, so it stays empty."""
