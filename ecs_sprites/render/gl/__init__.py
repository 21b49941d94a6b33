"""The OpenGL back end. Only `context` may be imported where there is no GL."""
