"""Forwards to the new modules, until the last importers have moved."""

from hardwon.deriver.store.other_stores import open_personal as open_personal
