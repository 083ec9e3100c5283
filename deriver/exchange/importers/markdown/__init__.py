"""Lessons kept in Markdown.

`reading` picks the files, `outline` parses one, `cutting` finds its lessons, `statements` words
them, `fields` reads their labels, and `lessons` puts these together.
"""

from hardwon.deriver.exchange.importers.markdown.reading import read

__all__ = ["read"]
