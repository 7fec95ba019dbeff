"""A cached property for immutable objects."""

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """As from Python 3.12, without a lock. Two threads may each compute the value.

        Python 3.11 takes one lock for all instances, which a forked child could inherit locked.
        """

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
