"""From a failing case to a small, explained and saved one."""
