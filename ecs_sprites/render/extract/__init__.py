"""From a world's tables to sources of rows for the draw list, with no GL."""
