"""Converts between keyword arguments, in snake_case, and the API's field names, in camelCase."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def field_name(keyword: str) -> str:
    """`dry_run` is the field `dryRun`, and `as_` is `as`."""
    return re.sub(r"_(.?)", lambda match: match[1].upper(), keyword)


def given_arguments(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments in a method's `locals()`, less those that are None."""
    return {
        name: value
        for name, value in variables.items()
        # Debuggers and coverage tools add variables of their own.
        if value is not None and name != "self" and name[0].isalpha()
    }


def accepts_field_names(method: Method) -> Method:
    """Lets a method take `dryRun` as well as `dry_run`, so that JSON can be passed with `**`."""
    keywords = {field_name(keyword): keyword for keyword in inspect.signature(method).parameters}

    @functools.wraps(method)
    def renaming(*args: Any, **given: Any) -> Any:
        arguments = {}
        for name, value in given.items():
            keyword = keywords.get(name, name)
            if keyword in arguments:
                raise TypeError(f"{method.__name__}() got both {keyword!r} and {field_name(keyword)!r}")
            arguments[keyword] = value
        return method(*args, **arguments)

    return cast(Method, renaming)
