# Zensical's settings. Paths start from build/manual, and the navigation comes from docs/index.md.
site_name: Covey
site_description: An entity-component-system game engine for Python
extra_css: [site.css]

theme:
  font: false # The theme's own fonts would be fetched from another host.
  icon:
    logo: lucide/bird
  features:
    - content.code.copy
    - navigation.footer
    - navigation.indexes
    - navigation.tabs
    - navigation.top
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: { icon: lucide/sun, name: Switch to dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: { icon: lucide/moon, name: Switch to light mode }

# The pages are also read on GitHub, so they get no syntax that it lacks.
markdown_extensions:
  - md_in_html
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../../src]
          options:
            allow_inspection: false # A Cython module is read from its stub.
            docstring_style: null
            extensions: [../../manual/record_fields.py, ../../manual/api_members.py]
            filters: ["!^_", "^__(iter|len|getitem|contains|await|enter)__$"]
            inherited_members: true
            merge_init_into_class: true
            members_order: [__all__, source]
            group_by_category: false
            separate_signature: true
            line_length: 88
            show_if_no_docstring: true
            show_labels: false
            show_object_full_path: true # A search result then says whose method it is.
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
