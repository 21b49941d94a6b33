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
  - Reference:
      - Names and keys:
          - reference/index.md
          - reference/scene-keys.md
          - reference/world.md
          - reference/entities.md
          - reference/components.md
          - reference/objects.md
          - reference/running.md
          - reference/art.md
          - reference/extending.md
          - reference/errors.md
          - reference/testing.md
          - reference/render.md
          - reference/packing.md
          - cli.md
      - The rules in full:
          - entities.md
          - scenes.md
          - art.md
          - animation.md
          - drawing.md
          - shapes.md
          - text.md
          - views-and-light.md
          - game-logic.md
          - solids.md
          - maps.md
          - crowds.md
          - input-and-windows.md
          - menus.md
          - scripts.md
          - sound.md
          - director.md
          - state.md
          - testing.md
          - plugins.md
          - integration.md
          - packing.md
          - shipping.md
          - web.md
  - About:
      - performance.md
      - limits.md
      - architecture.md
      - internals.md
      - kernels.md
      - writing.md
