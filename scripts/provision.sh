# shellcheck shell=bash
# Installs what ./dev needs, and only what is missing. Sourced from the repository root.

say() { printf 'dev: %s\n' "$*" >&2; }

need_debian_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "not a Debian system; make sure that the equivalents of these are installed: $*"
    return
  fi
  local package installed missing=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  for package in "$@"; do
    grep -qxF "$package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  say "installing system packages${as_root:+ with sudo}: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  # Only Debian 12 needs the newer Boost by number; later systems have it as their default.
  apt-cache show libboost1.81-dev >/dev/null 2>&1 || missing=("${missing[@]/libboost1.81-dev/libboost-dev}")
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need_npm_packages FOLDER
need_npm_packages() {
  local stamp="$1/node_modules/.installed-lock"
  # A linked folder belongs to another checkout, which `npm ci` would empty.
  if [[ -L $1/node_modules ]] || cmp -s "$1/package-lock.json" "$stamp"; then return; fi
  command -v npm >/dev/null || need_debian_packages nodejs npm
  say "installing the npm packages of $1/package.json"
  (cd "$1" && npm ci --no-audit --no-fund >&2)
  cp "$1/package-lock.json" "$stamp"
}

# need_python_packages ENVIRONMENT REQUIREMENTS_FILE
need_python_packages() {
  local stamp
  stamp="$1/installed-$(basename "$2")"
  cmp -s "$2" "$stamp" && return
  if [[ ! -x $1/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need_debian_packages python3-venv
    python3 -m venv "$1"
  fi
  say "installing the Python packages of $2"
  "$1/bin/pip" install -q --disable-pip-version-check -r "$2" >&2
  cp "$2" "$stamp"
}

need_build_tools() {
  local packages
  mapfile -t packages < <(sort -u scripts/packages.txt src/*/packages.txt)
  need_debian_packages "${packages[@]}"
  [[ ! -d grammars ]] || need_npm_packages grammars
  need_npm_packages lab
}
