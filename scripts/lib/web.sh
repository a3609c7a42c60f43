# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# install_npm_packages DIRECTORY: installs what its package-lock.json lists, unless that is there.
install_npm_packages() {
  mkdir -p "$root/build"
  (
    cd "$root/$1" || exit
    flock 9
    command -v npm >/dev/null || install_packages web
    cmp -s package-lock.json node_modules/.installed && exit
    npm ci && cp package-lock.json node_modules/.installed
  ) 9>"$root/build/web.lock" >&2 </dev/null
}

install_web_tools() { install_npm_packages web; }
