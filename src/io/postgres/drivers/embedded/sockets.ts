// Unix sockets at paths of any length, and JSON lines over them.
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";

/** The longest socket path that every supported system allows. Node silently truncates a longer one. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Reaches a path that is too long for a socket through a temporary symlink to its folder. */
async function viaShortPath<T>(path: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return use(path);
  const linkFolder = mkdtempSync(join(Buffer.byteLength(tmpdir()) <= 60 ? tmpdir() : "/tmp", "tg-"));
  try {
    symlinkSync(dirname(path), join(linkFolder, "d"));
    return await use(join(linkFolder, "d", basename(path)));
  } finally {
    rmSync(linkFolder, { recursive: true });
  }
}

export async function listenAt(server: Server, path: string): Promise<void> {
  await viaShortPath(path, (short) => once(server.listen(short), "listening"));
  chmodSync(path, 0o600);
}

/** Resolves to the error if connecting fails. Rejects only if connecting could not be tried. */
export function connectSocket(path: string): Promise<Socket | Error> {
  return viaShortPath(
    path,
    (short) =>
      new Promise((resolve) => {
        const socket = connect(short, () => resolve(socket)).on("error", resolve);
      }),
  );
}

export function writeMessage(socket: Socket, message: object): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Yields one JSON value for each line, until the connection ends or breaks. */
export async function* readMessages<Message>(socket: Socket): AsyncGenerator<Message, undefined> {
  let partial = "";
  try {
    for await (const chunk of socket.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line) as Message;
    }
  } catch {
    socket.destroy();
  }
}
