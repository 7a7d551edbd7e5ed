"""What the generated methods are built on."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ParamSpec, TypeVar

from ._keywords import field_name, given_arguments
from ._messages import decode_reply, encode_request
from ._transport import Transport

Arguments = ParamSpec("Arguments")
Page = TypeVar("Page", bound=Mapping[str, object])


class BaseClient:
    _transport: Transport

    def pages(
        self, method: Callable[Arguments, Page], /, *args: Arguments.args, **arguments: Arguments.kwargs
    ) -> Iterator[Page]:
        """Yield every page of a list, fetching each when it is needed: `pages(client.history, limit=100)`."""
        while True:
            page = method(*args, **arguments)
            arguments["cursor"] = page.get("next")
            yield page
            if arguments["cursor"] is None:
                return

    def _items(self, method: Callable[..., Any], key: str, variables: Mapping[str, Any]) -> Iterator[Any]:
        arguments = given_arguments(variables)
        if "page_size" in arguments:
            arguments["limit"] = arguments.pop("page_size")
        return (item for page in self.pages(method, **arguments) for item in page[key])

    def _call(self, route: str, variables: Mapping[str, Any]) -> object:
        fields = {field_name(keyword): value for keyword, value in given_arguments(variables).items()}
        request = encode_request(route, fields)
        return decode_reply(request, *self._transport.send(request))
