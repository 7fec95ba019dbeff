#!/usr/bin/env bash
# Runs test_sql.py against PostgreSQL and MariaDB, which listen only on sockets in a private folder.
# Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
PATH=$PATH:/usr/sbin:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
for program in initdb postgres pg_isready mariadb-install-db mariadbd mariadb; do
  command -v $program >/dev/null ||
    { echo "$program is missing: see docs/development.md" >&2; exit 1; }
done

folder=$(mktemp -d) servers=() as_owner=()
finish() {
  # SIGINT ends PostgreSQL's sessions, for which SIGTERM would wait.
  [[ -z ${servers[0]-} ]] || kill -INT "${servers[0]}" 2>/dev/null || true
  [[ -z ${servers[1]-} ]] || kill "${servers[1]}" 2>/dev/null || true
  wait
  rm -rf "$folder"
}
trap finish EXIT
fail() { cat "$folder"/*.log >&2; exit 1; }

# PostgreSQL refuses to run as root.
if ((EUID == 0)); then
  chown nobody "$folder"
  as_owner=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
server=("${as_owner[@]}" env --chdir="$folder" TZ=Asia/Kathmandu)

"${server[@]}" initdb -D postgres -U postgres -A trust -E UTF8 --locale=C.UTF-8 --no-sync \
  >"$folder/postgres.log" 2>&1 || fail
"${server[@]}" postgres -D postgres -k "$folder" -c listen_addresses= -c fsync=off \
  >>"$folder/postgres.log" 2>&1 &
servers+=($!)
"${server[@]}" mariadb-install-db --no-defaults --datadir="$folder/data" --skip-test-db \
  >"$folder/mariadb.log" 2>&1 || fail
"${server[@]}" mariadbd --no-defaults --datadir="$folder/data" --socket="$folder/mariadb" \
  --skip-networking --skip-grant-tables --innodb-flush-log-at-trx-commit=0 \
  >>"$folder/mariadb.log" 2>&1 &
servers+=($!)

deadline=$((SECONDS + 60))
until pg_isready -q -h "$folder" &&
  mariadb --no-defaults -S "$folder/mariadb" -e 'SELECT 1' >/dev/null 2>&1; do
  ((SECONDS < deadline)) || fail
  sleep 0.2
done

FASTML_SQL_SOCKETS=$folder python -m pytest tests/tree/test_sql.py "$@"
