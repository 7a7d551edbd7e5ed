import { resolve } from "node:path";
import { supervise } from "../../../agent/exec/child.ts";
import { agentEnvironment } from "../../../agent/exec/environment.ts";
import { startRelay } from "../../../agent/exec/relay.ts";
import { openSourceState } from "../../../agent/exec/source-state.ts";
import type { InputOf } from "../../../control/operations/list.ts";
import { Fault } from "../../../core/fault.ts";
import { asProblem } from "../../../core/status/problem.ts";
import type { Cli } from "../../context.ts";
import { openDispatcher } from "./dispatcher.ts";
import { finishWhenIdle } from "./finish.ts";

type ExecOptions = InputOf<"run_start"> & { audience: string; base?: string; keepEnv?: string[] };

/** Starts a run, runs the agent's command with a relay to the broker, and finishes the run when it exits. */
export async function execCommand(cli: Cli, command: string[], options: ExecOptions): Promise<void> {
  const { audience, base, keepEnv = [], ...request } = options;
  const { env, withheld } = agentEnvironment(cli.host.env, keepEnv, cli.settings.token);
  const opened: { close(): unknown }[] = [];
  const closeLater = <Resource extends { close(): unknown }>(resource: Resource): Resource => {
    opened.unshift(resource);
    return resource;
  };

  try {
    const dispatcher = closeLater(await openDispatcher(cli, audience));
    const source = closeLater(await openSourceState(resolve(cli.host.cwd), base, cli.note));
    const supervisor = closeLater(supervise(cli.host, cli.interactive, cli.note));
    const { id, token } = await dispatcher.start(request, supervisor.interrupted);
    const relay = closeLater(await startRelay({ url: dispatcher.url, token, source }));
    cli.note(`Started the run ${id}.`);
    if (withheld.length > 0) cli.note(`Withheld from the agent (see --keep-env): ${withheld.join(", ")}`);

    const exitCode = await supervisor.run(command, { ...env, TOOLGRANT_MCP_URL: relay.url });
    relay.close();

    const onPending = (): void => cli.note("Waiting for the run's calls to end. Interrupt to leave it open.");
    const error = await finishWhenIdle(dispatcher.url, { id, token }, supervisor.interrupted, onPending).then(
      () => undefined,
      (fault: unknown) => {
        if (fault instanceof Fault) return asProblem(fault);
        throw fault;
      },
    );
    cli.note(
      error
        ? `error: ${error.message}\n${error.hint}\nThe run ${id} was not finished.`
        : `Finished the run ${id}.`,
    );
    cli.print({ id, exitCode, finished: error === undefined, error }, () => "");
    cli.exitWith(exitCode || (error ? 1 : 0));
  } finally {
    for (const resource of opened) await resource.close();
  }
}
