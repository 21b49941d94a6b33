"""Reading Tiled maps.

`documents` brings every file to the shape of Tiled's JSON, `schema` checks it, and `reader` flattens it into
the records of `model`.
"""
