# shellcheck shell=bash
# Sourced by the scripts beside it: where the tools are, and how to insist on one.

editors=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tools=${PROBLENS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/problens-editor-tools}
PATH=$editors/node_modules/.bin:$tools/bin:$PATH
wasm_rust=1.96

need() {
  for tool in "$@"; do
    if ! command -v "$tool" >/dev/null; then
      echo "$tool is missing. Run editors/install-tools." >&2
      exit 1
    fi
  done
}

# Sets PROBLENS_SERVER to an absolute path, building the server unless it is set already.
need_server() {
  if [[ -z ${PROBLENS_SERVER:-} ]]; then
    (cd "$editors/.." && cargo build --release --locked -p problens)
    PROBLENS_SERVER=${CARGO_TARGET_DIR:-$editors/../target}/release/problens
  fi
  PROBLENS_SERVER=$(realpath -e "$PROBLENS_SERVER")
  export PROBLENS_SERVER
}

# Usage: wasm_cargo COMMAND [ARGUMENT]...
# Runs cargo on the playground's crate, for browsers: with the Rust of install-tools, or else yours.
wasm_cargo() {
  PATH=$tools/rust-$wasm_rust/bin:$PATH cargo "$1" --locked --package problens-web \
    --target wasm32-unknown-unknown --target-dir "$editors/../target/wasm" "${@:2}"
}
