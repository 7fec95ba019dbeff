#!/usr/bin/env bash
# Installs the committed tree in each documented way, and runs it outside the checkout and inside.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone -q "$checkout" clone
python -m build --outdir dist clone >build.log 2>&1 || { cat build.log; exit 1; }  # sdist to wheel
python -m venv environment

for source in dist/*.whl ./clone "git+file://$checkout"; do
  environment/bin/pip install -q "$source"
  for folder in . clone; do
    (cd $folder && "$scratch/environment/bin/python" -c '
import fastml.book as book
assert book.classify0([0, 0], *book.create_data_set(), 3) == "B"')
  done
  environment/bin/fastml --version
  environment/bin/pip uninstall -q -y fastml
  echo "installs and runs from $source"
done
