"""Reading and writing tests. Layout, packing and key names stay inside the module for each format."""
