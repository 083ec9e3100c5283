"""Forwards to the new modules, until the last importers have moved."""

from hardwon.deriver.store import copies as copies
from hardwon.deriver.store.quick import absences as absences
from hardwon.deriver.store.quick import absent_stores as absent_stores
from hardwon.deriver.store.sources import stamp_of_stores

stamp = stamp_of_stores
