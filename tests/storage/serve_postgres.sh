#!/usr/bin/env bash
# Usage: serve_postgres.sh FOLDER
#
# Runs PostgreSQL on a socket in the empty FOLDER until standard input closes, then erases FOLDER.
set -euo pipefail
folder=$1
programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
as_user=()
if ((EUID == 0)); then
  chown nobody "$folder"
  as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
cd "$folder"
run() { "${as_user[@]}" env -i LC_ALL=C.UTF-8 "$programs/$1" "${@:2}" >/dev/null </dev/null; }

trap 'run pg_ctl -D data -m immediate stop; rm -rf "$folder"' EXIT
run initdb -D data -U reeve --auth=trust --no-sync
run pg_ctl -D data -l log -o "-c listen_addresses= -k $folder" start
cat >/dev/null
