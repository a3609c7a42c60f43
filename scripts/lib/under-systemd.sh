# shellcheck shell=bash
# What scripts/test-deploy runs in a container that systemd has booted: first_boot, then second_boot.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
config=/etc/firn/firn.toml
server=http://127.0.0.1:8080

fail() { echo "$*" && journalctl --unit firn --lines 30 && exit 1; }
apt_get() { apt-get -qq -y --no-install-recommends -o Dpkg::Options::=--force-confold "$@" >/dev/null; }
property() { systemctl show --value --property "$1" firn; }
is() { [[ $(property "$1") == "$2" ]]; }
serves_after() { is ActiveState active && ! is MainPID "$1"; }
has_restarted() { (($(property NRestarts) >= $1)); }
logged() { [[ $(journalctl "_SYSTEMD_INVOCATION_ID=$(property InvocationID)") == *"$1"* ]]; }
post() { curl -fsS --retry 5 -X POST -H 'Accept: text/plain' "$@"; }
status_of() { curl -s -o /dev/null -w '%{http_code}' "$@"; }

eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never came true: $*"
    sleep 0.2
  done
}

# expect_service WHEN [CURL ARGUMENTS…]: an id above all before it, and the very next invoice number.
expect_service() {
  local id number last_id=0 last_number=0
  [[ ! -f /root/last ]] || read -r last_id last_number </root/last
  id=$(post "${@:2}" "$server/v1/ids") || fail "no id $1"
  number=$(post "${@:2}" "$server/v1/sequences/invoices/next") || fail "no number $1"
  ((id > last_id && number == last_number + 1)) || fail "$id and $number $1: $(</root/last) came before"
  echo "$id $number" >/root/last
  echo "serves $1"
}

# Settings go before the file's tables, and replace those of the same name.
configure() { sed -i -e "1i $1 = $2" -e "/^$1 = /d" "$config"; }

upgrade() {
  local pid
  apt_get install /root/old.deb
  systemctl enable --now firn
  setpriv --reuid firn --regid firn --clear-groups env XDG_STATE_HOME=/var/lib \
    firn sequence create invoices --strict
  expect_service "from the old package"
  echo "# The operator's own line." >>"$config"
  pid=$(property MainPID)
  apt_get install /root/new.deb
  eventually serves_after "$pid"
  [[ /proc/$(property MainPID)/exe -ef /usr/bin/firn ]] || fail "the old server is still running"
  grep -q "operator's own" "$config" || fail "the upgrade lost the config file"
  expect_service "after the upgrade"
}

remove_and_install() {
  apt_get remove firn
  is ActiveState inactive || fail "the service outlives its package"
  [[ -f $config ]] || fail "remove took the config file"
  apt_get purge firn
  [[ -z $(find /etc /usr -iname '*firn*') ]] || fail "purge left files behind"
  apt_get install /root/new.deb
  is ActiveState inactive || fail "a first install starts the service"
  systemctl enable --now firn
  expect_service "after a purge and a new install"
}

check_sandbox() {
  local pid
  pid=$(property MainPID)
  [[ $(stat -c %U "/proc/$pid") == firn ]] || fail "the server is not run by its own user"
  [[ $(grep -cP '^(CapBnd:\t0+|NoNewPrivs:\t1|Seccomp:\t2)$' "/proc/$pid/status") == 3 ]] ||
    fail "the server has privileges"
  [[ ! -w /proc/$pid/root/etc ]] || fail "the server's /etc is not read-only"
  [[ $(property After) == *chrony-wait.service* ]] || fail "the unit does not wait for chrony"
}

reload() {
  local pid
  pid=$(property MainPID)
  install -m 640 -g firn <(echo a-token-for-this-test) /etc/firn/token
  configure token_file '"/etc/firn/token"'
  systemctl reload firn
  eventually logged reloaded
  is MainPID "$pid" || fail "the reload ended the server"
  [[ $(status_of -X POST "$server/v1/ids") == 401 ]] || fail "the reload did not take up the token"
  expect_service "after a reload" --oauth2-bearer a-token-for-this-test
  sed -i '/^token_file/d' "$config"
  systemctl restart firn
}

recover_from_faults() {
  local pid
  pid=$(property MainPID)
  kill -KILL "$pid"
  eventually serves_after "$pid"
  expect_service "after a kill"

  systemctl stop firn
  is Result success || fail "the server does not stop cleanly"
  systemd-run --quiet --unit squatter --service-type notify firn serve --store sqlite:/root/other.db
  systemctl start --no-block firn
  eventually has_restarted 6 # More often than systemd allows by default.
  systemctl stop squatter
  eventually is ActiveState active
  expect_service "once its address is free"
}

try_settings() {
  local store
  cp "$config" /root/good.toml
  configure layout '"no such layout"'
  ! systemctl restart firn 2>/dev/null || fail "a bad setting is accepted"
  { is ActiveState failed && is ExecMainStatus 2; } || fail "a bad setting is tried again"

  # Each module must load in the sandbox, and look up a name. Nothing listens at that port.
  for store in {etcd,zookeeper}://localhost:1 {mysql,postgresql,kubernetes}://firn@localhost:1/firn; do
    cp /root/good.toml "$config"
    configure store "\"$store\""
    systemctl start --no-block firn
    eventually logged "at localhost:1"
    is ActiveState activating || fail "the service counts as started without $store"
    systemctl stop firn
  done

  cp /root/good.toml "$config"
  configure listen '"unix:/run/firn/http.sock"'
  systemctl start firn
  expect_service "on a Unix socket" --unix-socket /run/firn/http.sock

  configure listen '":8080"'
  configure single_host true
  configure allow_anonymous true
  systemctl restart firn
  expect_service "over IPv4"
  server='http://[::1]:8080' expect_service "over IPv6"
  [[ $(status_of -H Host: "$server/readyz") == 400 ]] || fail "a request without Host is accepted"
}

first_boot() {
  upgrade
  remove_and_install
  check_sandbox
  reload
  recover_from_faults
  try_settings
}

second_boot() {
  eventually is ActiveState active
  expect_service "after a reboot"
}

"$1"
