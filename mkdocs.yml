# `python tools/build_site.py` builds the site with its games. `mkdocs serve` shows it without them.
site_name: ecs_sprites
site_description: A 2D game library for Python that keeps its sprites in numpy arrays
site_dir: build/site
strict: true
use_directory_urls: false
hooks: [tools/build_site.py]
extra_css: [site.css]
extra:
  generator: false

theme:
  name: material
  font: false  # the site asks no other host for anything
  logo: pictures/logo.png
  favicon: pictures/logo.png
  features: [navigation.tabs, navigation.sections, navigation.footer, toc.integrate, content.code.copy, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: indigo }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: indigo }

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"/.]+'

markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight
  - pymdownx.superfences

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - Home: index.md
      - Your first game: tutorial.md
      - concepts.md
      - from-pygame.md
  - Play: games.md
  - Guides:
      - Make a game:
          - guides/top-down.md
          - guides/platformer.md
          - guides/shooter.md
          - guides/mouse.md
          - guides/crowd.md
          - guides/story.md
      - Look and sound:
          - guides/animate.md
          - guides/art.md
          - guides/hud.md
          - guides/light.md
          - guides/sound.md
      - Finish it:
          - guides/scenes.md
          - guides/save.md
          - guides/test.md
          - guides/plugin.md
          - guides/publish.md
          - shipping.md
          - web.md
  - Reference:
      - Overview: reference/index.md
      - The world:
          - reference/world.md
          - reference/entities.md
          - reference/events.md
          - reference/scenes.md
          - reference/plugins.md
      - Movement:
          - reference/motion.md
          - reference/searches.md
          - reference/solids.md
          - reference/maps.md
          - reference/crowds.md
          - reference/tweens.md
      - Pictures:
          - reference/art.md
          - reference/animation.md
          - reference/drawing.md
          - reference/text.md
          - reference/particles.md
          - reference/camera.md
          - reference/light.md
          - reference/rendering.md
      - The player:
          - reference/input.md
          - reference/window.md
          - reference/menus.md
          - reference/scripts.md
          - reference/sound.md
          - reference/director.md
          - reference/saves.md
      - Tools:
          - reference/testing.md
          - reference/cli.md
          - reference/packing.md
          - reference/integration.md
          - reference/errors.md
  - About:
      - performance.md
      - limits.md
      - Changing the code:
          - architecture.md
          - internals.md
          - kernels.md
          - writing.md
