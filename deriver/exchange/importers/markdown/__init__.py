"""Lessons kept in Markdown. `reading` picks the files, and `lessons` splits each of them."""

from hardwon.deriver.exchange.importers.markdown.reading import read

__all__ = ["read"]
