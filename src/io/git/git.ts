// Runs the git program, with an environment that holds none of toolgrant's secrets.
import type { Readable } from "node:stream";
import { type SimpleGit, type SimpleGitOptions, simpleGit } from "simple-git";
import { escapeLine } from "../../core/text/escape.ts";

/**
 * The GIT_ and SSH_ variables that are passed on: those with which git finds its configuration and
 * credentials. Other GIT_ variables are withheld, because they could point git at another repository.
 */
const INHERITED = /^(GIT_(SSH|SSL_|ASKPASS|HTTP_|PROXY_|EXEC_PATH|CONFIG_(?!PARAMETERS))|SSH_)/;
const WITHHELD = /^(TOOLGRANT_|GIT_|PG|EDITOR$|VISUAL$|PAGER$|PREFIX$)/;
const MAX_ERROR_LENGTH = 400;

export interface GitOptions {
  env?: Record<string, string>;
  /** As for `git -c`. */
  config?: string[];
  input?: string;
  signal?: AbortSignal;
}

/** Runs git in one repository. Any exit status other than 0 throws. */
export interface Git {
  text(args: string[], options?: GitOptions): Promise<string>;
  catFile(args: string[], options?: GitOptions): Promise<Buffer>;
}

function buildEnvironment(overrides: Record<string, string>): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => INHERITED.test(name) || !WITHHELD.test(name),
  );
  const fixed = {
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_OPTIONAL_LOCKS: "0",
  };
  return { ...Object.fromEntries(inherited), ...fixed, ...overrides };
}

/** By default, simple-git treats a failure with empty stderr, such as that of `verify-commit`, as success. */
const failOnAnyStatus: SimpleGitOptions["errors"] = (error, { exitCode, stdErr }) => {
  if (exitCode === 0) return error;
  const stderr = Buffer.concat(stdErr).toString().trim();
  return new Error(
    /spawn git ENOENT/.test(stderr) ? "git is not installed" : stderr || `git ended with ${exitCode}`,
  );
};

export function gitIn(dir: string, fixed: Record<string, string> = {}): Git {
  async function run<Output>(
    options: GitOptions,
    task: (git: SimpleGit) => Promise<Output>,
  ): Promise<Output> {
    const { config = [], input, signal } = options;
    const env = buildEnvironment({ ...fixed, ...options.env });
    const streams: Readable[] = [];
    // ssh or a remote helper can outlive an aborted git, and would keep these pipes open.
    const release = (): void => {
      for (const stream of streams) stream.destroy();
    };
    signal?.addEventListener("abort", release);
    const git = simpleGit(dir, {
      config,
      abort: signal,
      input: () => input,
      errors: failOnAnyStatus,
      // By default output is cut 50 ms after the exit, which on a busy machine loses some.
      completion: { onClose: true, onExit: false },
      // Configuration comes from the operator and from this program, never from a manifest.
      allowConfig: ["*"],
      allowEnvironment: Object.keys(env),
    })
      .env(env)
      .outputHandler((_command, ...output) => streams.push(output[0] as Readable, output[1] as Readable));
    try {
      return await task(git);
    } finally {
      signal?.removeEventListener("abort", release);
    }
  }

  return {
    text: (args, options = {}) => run(options, (git) => git.raw(args)),
    catFile: (args, options = {}) => run(options, (git) => git.binaryCatFile(args)),
  };
}

/** git's error output as one short line. It is escaped, because part of it may come from a remote. */
export function summarizeGitError(stderr: string): string {
  const line = stderr.replace(/^((Error|fatal|error): )+/gm, "").replace(/\s+/g, " ");
  return escapeLine(line.trim().slice(0, MAX_ERROR_LENGTH)).replace(/\.$/, "");
}

/** Splits the NUL-terminated entries that git prints with `-z`. */
export function splitNulTerminated(text: string): string[] {
  return text.split("\0").slice(0, -1);
}
