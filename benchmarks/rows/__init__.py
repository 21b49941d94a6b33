"""Short races in one process, each of one kind of work, against pygame-ce at its best."""

import os

# Before pygame is imported, here and in the processes that some rows start.
os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy")
