site_name: Mote
site_dir: build/site
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc:
      permalink: true
      # This gives the anchors that a Git host does, so one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [app/python]
          options:
            heading_level: 2
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            members_order: source
            filters: ["!^_", "^__call__$"]
nav:
  - index.md
  - Tutorials: [tutorial.md, tutorial-proteins.md, tutorial-materials.md, tutorial-gravity.md, glossary.md]
  - Every run: [commands.md, decks.md, builders.md, observables.md, viewing.md, files.md, folders.md, copies.md, clusters.md]
  - Python: [python.md, python-reference.md]
  - Materials: [materials.md, potentials.md, transport.md, damage.md, lammps.md]
  - Molecules: [molecules.md, biomolecules.md, gromacs.md, amber.md]
  - Gravity: [gravity.md, planets.md, star-clusters.md, cosmology.md]
  - Reference: [deck-reference.md, performance.md, validation.md]
  - The source: [building.md, architecture.md, extending.md]
