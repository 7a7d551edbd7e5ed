"""Takes an MCP server from nothing to a Grant and back, on a real toolgrant. test/sdk/python.test.ts runs it.

The current directory is a clone of the config repository, and WIKI_URL is the MCP server.
"""

import inspect
import json
import os
import subprocess
import time
import unittest
import urllib.request
from collections.abc import Callable
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from toolgrant import Client, ToolgrantError, types


def mismatches(value: Any, hint: Any, path: str) -> list[str]:
    """The places where a reply is not what its annotation says."""
    origin, parts = get_origin(hint), get_args(hint)
    if is_typeddict(hint) and isinstance(value, dict):
        fields = get_type_hints(hint)
        odd = (hint.__required_keys__ - value.keys()) | (value.keys() - fields.keys())
        known = value.keys() & fields.keys()
        nested = [place for key in known for place in mismatches(value[key], fields[key], f"{path}.{key}")]
        return [f"{path}.{key}" for key in odd] + nested
    if origin in (Union, UnionType):
        return min((mismatches(value, part, path) for part in parts), key=len)
    if origin in (list, dict) and isinstance(value, origin):
        items = value.values() if origin is dict else value
        return [place for item in items for place in mismatches(item, parts[-1], f"{path}[]")]
    if origin is Literal:
        return [] if value in parts else [path]
    return [] if hint in (Any, type(value)) or (hint is float and type(value) is int) else [path]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Administrator(unittest.TestCase):
    def setUp(self) -> None:
        self.client = Client()

    def merge(self, proposal: types.Proposal) -> None:
        self.assertEqual(mismatches(proposal, types.Proposal, "proposal"), [])
        subprocess.run(["git", "pull", "--quiet", "--ff-only", "origin", str(proposal["branch"])], check=True)
        subprocess.run(["git", "push", "--quiet", "origin", "HEAD"], check=True)
        wait_until(lambda: self.client.status()["appliedRevision"] == proposal["commit"])

    def call(self, token: str, arguments: dict[str, object]) -> None:
        params = {"name": "wiki__create_issue", "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        urllib.request.urlopen(urllib.request.Request(f"{self.client.url}/mcp", body, headers)).close()

    def refusal(self, action: Callable[[], object]) -> tuple[str, int | None]:
        with self.assertRaises(ToolgrantError) as caught:
            action()
        self.assertTrue(caught.exception.hint)
        return caught.exception.code, caught.exception.status

    def test_a_server_is_configured_reviewed_granted_called_and_revoked(self) -> None:
        client = self.client
        self.merge(
            client.configure_external_mcp(
                connector="wiki", url=os.environ["WIKI_URL"], enabled=True, limits={"resultBytes": 65536}
            )
        )
        self.assertIn("wiki", [one["name"] for one in client.external_mcp_catalog()["connectors"]])

        digest = client.discover_external_mcp(connector="wiki")["digest"]
        stale = self.refusal(
            lambda: client.review_external_mcp(connector="wiki", digest="sha256:" + "0" * 64)
        )
        self.assertEqual(stale, ("catalog_changed", 409))
        self.merge(client.review_external_mcp(connector="wiki", digest=digest, tools=["create_issue"]))
        self.merge(
            client.grant_external_mcp(
                project="checkout",
                connector="wiki",
                repository="api",
                tools=["create_issue"],
                roles=["implementer"],
                stages=["implement"],
            )
        )
        [grant] = client.external_mcp_grants(project="checkout")["grants"]

        arguments = {"title": "Résumé 📎", "id": 2**63 + 1}
        with client.run(project="checkout", role="implementer", stage="implement") as run:
            with client.with_token(run["token"]).run(role="implementer", stage="implement") as child:
                self.call(child["token"], arguments)
            revocation = client.revoke_external_mcp(project="checkout", grant=grant["name"], reason="Done")
            self.call(run["token"], arguments)
        self.assertEqual((child["parent"], child["state"], run["state"]), (run["id"], "finished", "finished"))

        denied, completed = client.iter_calls_list(run=run["id"], page_size=1)
        self.assertEqual((denied["outcome"], completed["outcome"]), ("denied", "completed"))
        self.assertEqual(completed["arguments"], arguments)
        self.check_every_read()
        self.merge(revocation)
        self.assertEqual(list(client.iter_external_mcp_grants(project="checkout")), [])

        self.assertEqual(self.refusal(client.with_token("unknown").status), ("unauthorized", 401))
        self.assertEqual(self.refusal(lambda: client.key_list(limit=0)), ("invalid_input", 400))
        self.assertEqual(
            self.refusal(lambda: client.explain(arguments={"a": "a" * 2**25})), ("too_large", 413)
        )

    def check_every_read(self) -> None:
        """Each list gives the same items in pages as all at once, and replies are what their types say."""
        lists = [name for name in dir(self.client) if name.startswith("iter_") and "providers" not in name]
        for name in ["status", "whoami", "catalog", "history", "drift", *(name[5:] for name in lists)]:
            method = getattr(self.client, name)
            required = {"project": "checkout"} if name == "external_mcp_grants" else {}
            whole = method(**required)
            self.assertEqual(mismatches(whole, get_type_hints(method)["return"], name), [])
            if iterate := getattr(self.client, f"iter_{name}", None):
                paging = {"page_size": 1} if "page_size" in inspect.signature(iterate).parameters else {}
                self.assertIn(list(iterate(**required, **paging)), whole.values(), name)


if __name__ == "__main__":
    unittest.main()
