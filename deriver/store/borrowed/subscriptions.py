"""Forwards to the new modules, until the last importers have moved."""

from hardwon.deriver.store.subscriptions import *  # noqa: F403
