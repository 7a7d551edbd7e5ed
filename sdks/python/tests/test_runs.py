import inspect
import json
import unittest

from stand_in import problem, reply, serve

from toolgrant import Client, ToolgrantError

STARTED = reply({"id": "r1", "state": "active", "token": "s3cret-run"})
FINISHED = reply({"id": "r1", "state": "finished"})


class Runs(unittest.TestCase):
    def test_it_passes_on_every_argument_of_run_start_and_hides_the_token(self) -> None:
        url, received = serve(self, STARTED, FINISHED)
        client = Client(url, "key")
        arguments = {name: name for name in inspect.signature(client.run_start).parameters}

        with client.run(wait=1, **arguments) as run:
            self.assertEqual((run["state"], run["token"], len(received)), ("active", "s3cret-run", 1))
            self.assertNotIn("s3cret", f"{run} {run!r}")

        self.assertEqual(run["state"], "finished")
        self.assertEqual([one.line for one in received], ["POST /api/v1/runs", "POST /api/v1/runs/r1/finish"])
        self.assertEqual(json.loads(received[0].body), arguments)

    def test_an_exception_finishes_the_run_and_is_never_hidden(self) -> None:
        url, received = serve(self, STARTED, FINISHED, STARTED, problem("run_blocked"))
        client = Client(url, "key")

        with self.assertRaises(KeyboardInterrupt), client.run(role="r", stage="s") as run:
            raise KeyboardInterrupt
        self.assertEqual(run["state"], "finished")

        with (
            self.assertLogs("toolgrant") as log,
            self.assertRaises(LookupError),
            client.run(role="r", stage="s"),
        ):
            raise LookupError
        self.assertRegex(log.output[0], "^WARNING.* r1 could not be finished: run_blocked")
        self.assertEqual(len(received), 4)

    def test_it_asks_again_only_while_calls_are_pending_or_with_the_token_of_the_run(self) -> None:
        expired, pending = problem("unauthorized", 401), problem("run_pending")
        for answers, wait, outcome, tokens in [
            ([pending, FINISHED], 30, "finished", ["key", "key"]),
            ([pending], 0, "run_pending", ["key"]),
            ([expired, pending, FINISHED], 30, "finished", ["key", "s3cret-run", "s3cret-run"]),
            ([expired], 30, "unauthorized", ["key", "s3cret-run"]),
            ([problem("run_blocked")], 30, "run_blocked", ["key"]),
            ([b""], 30, "server_unreachable", ["key"]),
        ]:
            with self.subTest(answers=answers):
                url, received = serve(self, STARTED, *answers)
                try:
                    with Client(url, "key").run(role="r", stage="s", wait=wait) as run:
                        pass
                    self.assertEqual(run["state"], outcome)
                except ToolgrantError as error:
                    self.assertEqual(error.code, outcome)
                self.assertEqual([one.headers["Authorization"].split()[1] for one in received[1:]], tokens)
