"""Forwards to the new modules, until the last importers have moved."""

from hardwon.deriver.store.writing import adding as adding
