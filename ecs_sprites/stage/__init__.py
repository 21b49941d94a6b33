"""What is drawn, and from where. These are plugins too, but the renderer is written in their terms."""
