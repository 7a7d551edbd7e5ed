"""For mypy only. It reports an `ignore` that is not needed, so each is a mistake that it must catch."""

from datetime import datetime, timezone

from toolgrant import Client, types


def correct(client: Client, names: list[str]) -> list[str | None]:
    with client.run(role="implementer", stage="implement") as run:
        receipts: list[types.Receipt] = list(client.iter_calls_list(run=run["id"]))
    client.review_external_mcp(connector="wiki", digest="d", tools=["get", {"name": "put", "as": None}])
    proposal: types.Proposal = client.review_external_mcp(connector="wiki", digest="d", tools=names)
    pages = client.pages(client.history, since=datetime.now(timezone.utc))
    return [proposal["branch"], receipts[0]["invocationId"], next(pages)["acts"][0]["by"]]


def mistaken(client: Client) -> int:
    client.key_create(groups=[])  # type: ignore[call-arg]
    client.connector_remove(connector="wiki", dryrun=True)  # type: ignore[call-arg]
    client.calls_resolve(invocation_id="i", as_="maybe", reason="r")  # type: ignore[arg-type]
    client.configure_external_mcp(connector="wiki", auth={"secret": {"file": "wiki"}})  # type: ignore[arg-type]
    client.pages(client.history, limit="many")  # type: ignore[arg-type]
    client.status()["conectors"]  # type: ignore[typeddict-item]
    return client.whoami()["subject"]  # type: ignore[return-value]
