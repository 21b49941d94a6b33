"""The animator: actions compiled to flat tables, and the array code that plays them."""
