"""What happened: events in episodes, and the rules for what may be written.

`__init__.pyi` lists the public API. Each name is imported on first use, since every hook
imports this package and cannot wait for attrs.
"""

VERSION = "0.3.0"

FORMAT = 1
"""The version of ledger lines and records that this release writes, and the newest it reads."""

STORE = ".hardwon"
"""The tracked folder, at the root of the work tree."""


def __getattr__(name: str) -> object:
    found = from_the_stub(__name__, __file__, name)
    return sorted(["FORMAT", "STORE", "VERSION", *found]) if name == "__all__" else found


def from_the_stub(package: str, init_file: str, name: str) -> object:
    """Import a name from where a package's stub says that it is. `__all__` gives all the names."""
    homes = {}
    if not name.islower() or name == "__all__":  # Python also asks before it imports a submodule
        with open(f"{init_file}i", encoding="utf-8") as stub:
            imports = (line.split() for line in stub if line.startswith("from "))
            homes = {exported: module for _, module, *_, exported in imports}
    if name == "__all__":
        return sorted(homes)
    if name not in homes:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(homes[name]), name)
