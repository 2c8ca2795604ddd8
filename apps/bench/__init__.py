"""Times rasterproc beside its peers. Run it with ./dev bench."""
