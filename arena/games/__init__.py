"""The rules alone: no input or output, no clocks, no knowledge of bots."""
