"""Scene files: their schema, their includes and templates, and building a `World` from them."""
