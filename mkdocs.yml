site_name: pu-bench
site_description: Positive-unlabeled learning when some of the labels are wrong

# The site opens from site/index.html as a file, and loads nothing from other hosts.
use_directory_urls: false
hooks: [scripts/docs_site.py]
extra:
  generator: false
  polyfills: [search/worker.js]  # written by the hooks
extra_css: [site.css]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    primary: blue grey

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            extensions: ["scripts/docs_site.py:CompleteDocstrings"]
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            show_root_heading: true
            show_root_full_path: false
            show_object_full_path: false
            separate_signature: true
            show_source: false

nav:
  - Start:
      - index.md
      - concepts.md
      - results.md
  - For each job:
      - reproduce.md
      - sweeps.md
      - extending.md
      - leaderboard.md
      - own-data.md
      - python.md
  - To look up:
      - methods.md
      - noise.md
      - own-network.md
      - data.md
      - runs.md
      - fit.md
  - API reference:
      - api/index.md
      - api/estimators.md
      - api/priors.md
      - api/training.md
      - api/extending.md
      - api/reports.md
  - The project:
      - architecture.md
      - changelog.md
      - contributing.md
      - credits.md
