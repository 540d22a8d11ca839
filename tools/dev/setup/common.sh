# shellcheck shell=bash
# Installing and building, for the scripts in tools/. Each function is silent and stays off the
# network when it has nothing to do, and reports on standard error when it has.

ROOT=$(cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/../../.." >/dev/null && pwd)
# shellcheck disable=SC2034
CACHE=${XDG_CACHE_HOME:-${HOME:-$ROOT/build}/.cache}/reeve
PYTHON=$ROOT/build/venv/bin/python
API_DESCRIPTIONS=(net/gateway/openapi.yaml net/gateway/data/schema.yaml)

# shellcheck source=tools/dev/setup/packages.sh
source "$ROOT/tools/dev/setup/packages.sh"
# shellcheck source=tools/dev/setup/quickjs.sh
source "$ROOT/tools/dev/setup/quickjs.sh"

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# usage: prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }

# exclusively COMMAND...: runs COMMAND while no other tool changes build/.
exclusively() {
  mkdir -p "$ROOT/build"
  (
    flock 9
    "$@" 9>&-
  ) 9>"$ROOT/build/.lock"
}

# need_packages PACKAGE...: installs the Debian packages that are missing.
need_packages() {
  # On another system the user provides them, and CMake names a library that it cannot find.
  has dpkg-query || return 0
  local known package missing=() as_root=()
  known=$'\n'$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $known == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "Installing ${missing[*]}"
  if ((EUID != 0)); then
    if ! has sudo || ! sudo true; then
      die "That needs root. Run this as root, then try again:
  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
    fi
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -y -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0)
  "${apt[@]}" update >&2 || say "Some package lists are out of date; trying with those at hand."
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# need_node: any Node.js on PATH will do, and Debian's npm conflicts with NodeSource's packages.
need_node() {
  if ! has node || ! has npm; then need_packages ca-certificates nodejs npm; fi
}

# need_node_22: for the MCP conformance suite. Without it those tests skip, or fail if CI is set.
need_node_22() {
  if (($(node -p 'parseInt(process.versions.node)') < 22)) && has micromamba; then
    exclusively need_conda_package "$ROOT/build/node" node nodejs=22
  fi
}

# need_python_packages FILE: installs the requirements in FILE into build/venv.
need_python_packages() { exclusively install_python_packages "$1"; }

install_python_packages() {
  local installed=$ROOT/build/venv/installed-${1##*/}
  if [[ -x $PYTHON ]] && cmp -s "$1" "$installed"; then return; fi
  say "Installing the Python packages of ${1#"$ROOT/"}"
  [[ -x $PYTHON && -e $ROOT/build/venv/bin/pip ]] ||
    /usr/bin/python3 -m venv --clear "$ROOT/build/venv"
  "$PYTHON" -m pip install --quiet --disable-pip-version-check -r "$1" >&2
  cp "$1" "$installed"
}

# need_npm_packages FOLDER: installs what FOLDER/package-lock.json names.
need_npm_packages() { exclusively install_npm_packages "$1"; }

install_npm_packages() {
  local installed=$1/node_modules/.installed-lock.json
  if cmp -s "$1/package-lock.json" "$installed"; then return; fi
  say "Installing the npm packages of ${1#"$ROOT/"}"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier \
    --loglevel=error >&2)
  cp "$1/package-lock.json" "$installed"
}

# digest_of PATH...: one checksum of the files at or under these paths of the repository.
digest_of() {
  (cd "$ROOT" && find "$@" -name node_modules -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
}

# need_web_types: brings build/openapi.d.ts, the web app's types of the API, up to date.
need_web_types() { exclusively generate_web_types; }

generate_web_types() {
  local digest generated=$ROOT/build/openapi.digest
  need_node
  install_npm_packages "$ROOT/tools/web"
  digest=$(digest_of tools/web/bundler/types.js tools/web/package-lock.json "${API_DESCRIPTIONS[@]}")
  if [[ -f $ROOT/build/openapi.d.ts ]] && grep -qsxF "$digest" "$generated"; then return; fi
  say "Generating the web app's types"
  node "$ROOT/tools/web/bundler/types.js" "$ROOT/build/openapi.d.ts"
  printf '%s\n' "$digest" >"$generated"
}

# need_web_bundle: brings build/web, which the binary embeds, up to date with its sources.
need_web_bundle() { exclusively bundle_web; }

bundle_web() {
  local digest bundled=$ROOT/build/web.digest
  digest=$(digest_of tools/web examples "${API_DESCRIPTIONS[@]}")
  if [[ -f $ROOT/build/web/index.html ]] && grep -qsxF "$digest" "$bundled"; then return; fi
  generate_web_types
  say "Bundling the web app"
  node "$ROOT/tools/web/bundler/bundle.js" "$ROOT/build/web"
  printf '%s\n' "$digest" >"$bundled"
}

# need_conda_package FOLDER PROGRAM SPEC: installs SPEC from conda-forge, for FOLDER/bin/PROGRAM.
need_conda_package() {
  [[ ! -x $1/bin/$2 ]] || return 0
  has micromamba || die "$2 comes from conda-forge, and installing it needs micromamba on PATH.
It is a single program: see \"Micromamba Installation\" in the Mamba manual."
  say "Installing $3 into $1"
  micromamba create --quiet --yes --prefix "$1" --override-channels -c conda-forge "$3" >&2
}

# job_count: one job a core, as long as each has the 1.5 GiB that the largest files take to compile.
job_count() {
  local jobs available limit
  jobs=$(nproc)
  available=$(sed -n 's/^MemAvailable: *\([0-9]*\) kB/\1/p' /proc/meminfo 2>/dev/null || true)
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < available)); then available=$((limit / 1024)); fi
  if [[ -n $available ]] && ((available / 1572864 < jobs)); then jobs=$((available / 1572864)); fi
  echo $((jobs > 0 ? jobs : 1))
}

# configure TREE [CMAKE_FLAG...]: sets up the build tree afresh.
configure() {
  cmake --fresh --log-level=WARNING -G Ninja -S "$ROOT" -B "$1" "${@:2}" >/dev/null
}

# build TREE SANITIZE TARGET...: brings the targets up to date. SANITIZE is ON, OFF or thread.
build() {
  need_script_engine
  exclusively build_targets "$@"
}

build_targets() {
  # A tree that was moved or copied with its checkout still points at the old place.
  if [[ ! -f $1/build.ninja ]] ||
    ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT" "$1/CMakeCache.txt"; then
    configure "$1" "-DREEVE_SANITIZE=$2"
  fi
  ninja -C "$1" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(job_count)}" "${@:3}" |
    sed -u -E '/^ninja: (Entering directory|no work to do)|Re-checking globbed directories/d' >&2
}

# need_reeve: exports REEVE_BINARY, which is build/reeve, brought up to date, unless it is set.
need_reeve() {
  [[ -n ${REEVE_BINARY:-} ]] || "$ROOT/tools/build"
  REEVE_BINARY=$(realpath -- "${REEVE_BINARY:-$ROOT/build/reeve}")
  export REEVE_BINARY
}
