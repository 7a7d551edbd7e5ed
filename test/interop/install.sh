#!/usr/bin/env bash
# Installs the programs of the interop tests into one folder, and starts none of them. It needs Debian 12 and micromamba.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
mkdir -p "${TOOLGRANT_INTEROP_DIR:=$here/.installed}"
cd "$TOOLGRANT_INTEROP_DIR"

wanted="$(cat "$here/install.sh" "$here/package-lock.json" | sha256sum)"
[ "$(cat stamp 2> /dev/null)" = "$wanted" ] && exit
rm -rf stamp conda postgres-14 postgres-18 debian

conda() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$PWD/$1" "${@:2}"
}
# mcp and pydantic decide most of what FastMCP sends. The exporter brings OpenTelemetry's SDK and its definitions.
conda conda nodejs==22.22.3 gitea==1.25.5 python=3.12 fastmcp==3.1.0 mcp==1.28.1 pydantic==2.14.1 \
  opentelemetry-exporter-otlp-proto-http==1.40.0
conda postgres-14 postgresql==14.23
conda postgres-18 postgresql==18.6

# Unpacked, because installing the package would start PgBouncer as a service.
mkdir debian
(
  cd debian
  apt-get download -qq -o APT::Sandbox::User="$(id -un)" 'pgbouncer=1.18.0-*' libevent-2.1-7 libc-ares2
  for package in *.deb; do dpkg-deb --extract "$package" .; done
  ln -s usr/lib/*-linux-gnu libraries
)

cp "$here/package.json" "$here/package-lock.json" .
export PATH="$PWD/conda/bin:$PATH"
npm ci --ignore-scripts --no-audit --no-fund
# The one install script that is needed. It links Claude Code's binary into place.
node node_modules/@anthropic-ai/claude-code/install.cjs

echo "$wanted" > stamp
