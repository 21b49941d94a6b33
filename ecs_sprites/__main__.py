"""``python -m ecs_sprites``."""

import sys

from ecs_sprites.cli import main

if __name__ == "__main__":
    sys.exit(main())
