"""Purging a leak: the one thing that removes or rewrites what was written."""

from hardwon.deriver.maintenance.purge.removal import Purge, purge

__all__ = ["Purge", "purge"]
