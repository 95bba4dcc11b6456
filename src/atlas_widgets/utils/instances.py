"""Recognises the objects of optional packages without importing them."""

import sys


def is_instance(value: object, module_name: str, class_name: str) -> bool:
    """Whether `value` is a `module_name.class_name`. False if the module has not been imported."""
    return isinstance(value, getattr(sys.modules.get(module_name), class_name, ()))
