"""Lessons beyond one repository: subscribing to other stores, and sharing with them."""
