"""A script that prints what the hardwon it can import offers: names, commands and settings."""

import inspect
import json

from hardwon import deriver
from hardwon.cli.app import root

_PROTOCOLS = ("__enter__", "__exit__", "__iter__", "__len__", "__getitem__", "__hash__")


def library(knowledge):
    # These set attributes in `__init__`, so only an instance has them all.
    instances = [knowledge, knowledge.start(), knowledge.groups()]
    instances.append(deriver.RefusedError("chatter", "message", "hint"))
    errors = (deriver.HardwonError, deriver.InputError, deriver.StorageError)
    instances += [error("message") for error in (*errors, deriver.DailyLimitError)]
    by_class = {type(instance): instance for instance in instances}
    classes = {name: getattr(deriver, name) for name in deriver.__all__}
    return {name: members(shape, by_class.get(shape, shape)) for name, shape in classes.items()}


def members(shape, instance):
    """Each name, with its parameters if it can be called."""
    public = [name for name in dir(instance) if not name.startswith("_")]
    found = {name: parameters(getattr(shape, name, None)) for name in public}
    found["__init__"] = parameters(shape.__init__)
    found |= {name: None for name in _PROTOCOLS if getattr(shape, name, None)}
    bases = [
        b for b in shape.__mro__ if b.__module__ == "builtins" or b.__name__ in deriver.__all__
    ]
    return found | {f"is a {base.__name__}": None for base in bases}


def parameters(function):
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        return None
    found = {}
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        gathers = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        promises = {"gathers": each.kind.name} if gathers else {}
        if each.kind <= each.VAR_POSITIONAL:
            promises["position"] = position
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            promises["by name"] = True
        if gathers or each.default is not each.empty:
            promises |= {"optional": True, "default": repr(each.default)}
        found["*" if each.kind is each.VAR_POSITIONAL else each.name] = promises
    return found


def commands(command, path):
    """Each command that can be typed, with its flags, and its arguments by position."""
    context = command.context_class(command)
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    taken = {}
    for each in command.params:
        promises = {"switch": getattr(each, "is_flag", False)}
        promises |= {} if each.required else {"optional": True}
        promises |= {"repeats": True} if each.multiple or each.nargs == -1 else {}
        spellings = [*each.opts, *each.secondary_opts]
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else spellings
        taken |= dict.fromkeys(names, promises)
    found = {" ".join(path): taken}
    for name in command.list_commands(context) if hasattr(command, "commands") else ():
        found |= commands(command.get_command(context, name), [*path, name])
    return found


def settings(loaded):
    values = {name: getattr(loaded, name) for name in dir(loaded) if not name.startswith("_")}
    return {name: value for name, value in values.items() if isinstance(value, int | float | tuple)}


if __name__ == "__main__":
    knowledge = deriver.Knowledge.open()
    offer = {"library": library(knowledge), "commands": commands(root(), ["hardwon"])}
    print(json.dumps(offer | {"settings": settings(knowledge.settings)}))
