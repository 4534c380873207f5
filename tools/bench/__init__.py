"""The benchmarks. See harness.py for how to add one."""
