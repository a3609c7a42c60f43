# shellcheck shell=bash
# The tools for the Python, Node, Go and Rust code.
# shellcheck source=scripts/lib/web.sh
source "$(dirname "${BASH_SOURCE[0]}")/web.sh"

venv=$root/build/venv

# Makes a virtual environment with python/requirements-dev.txt, over Debian's pytest.
install_python_tools() {
  install_packages python
  mkdir -p "$root/build"
  (
    flock 9
    cmp -s "$root/python/requirements-dev.txt" "$venv/.installed" && exit
    /usr/bin/python3 -m venv --system-site-packages "$venv" &&
      "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/python/requirements-dev.txt" &&
      cp "$root/python/requirements-dev.txt" "$venv/.installed"
  ) 9>"$root/build/venv.lock" >&2 </dev/null
}

build_node_package() {
  install_npm_packages clients/node
  npm run --silent --prefix "$root/clients/node" build >&2
}

# Debian's own, which is the oldest that the module supports.
debian_go() {
  env -u GOROOT PATH="/usr/bin:$PATH" GOFLAGS=-buildvcs=false "$@"
}

# peers_cargo COMMAND…: runs Debian's cargo on the benchmarks' Rust peers.
peers_cargo() {
  install_packages rust
  (cd "$root/bench/rust" && PATH="/usr/bin:$PATH" CARGO_TARGET_DIR="$root/build/rust" cargo "$@")
}
