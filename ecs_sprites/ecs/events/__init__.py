"""Events and their handlers. Each plugin declares its own kinds."""
