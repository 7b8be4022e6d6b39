"""The project file, as docs/project-format.md describes it."""
