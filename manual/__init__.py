"""Builds the manual's site from docs/, examples/ and the docstrings."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
