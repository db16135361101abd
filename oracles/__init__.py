"""Two independent oracles, and the accuracy that a kernel owes them. Nothing here imports a kernel."""
