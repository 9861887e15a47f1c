"""Says who plays whom next. No input or output, and no clocks."""
