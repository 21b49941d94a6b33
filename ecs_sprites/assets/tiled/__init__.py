"""Reading Tiled maps.

`documents` brings every file to the shape of Tiled's JSON and checks it, pytiled-parser turns that into typed
tilesets, layers and objects, and `reader` flattens those into the records of `model`. pytiled-parser is never
given a file or tile data: it would open files by itself, and it unpacks layers with no bound.
"""
