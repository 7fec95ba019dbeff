#!/usr/bin/env bash
# Installs the working tree in each documented way, and runs it outside the checkout and inside.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each install configures, preprocesses and links its own sources, but they share the objects.
export CMAKE_CXX_COMPILER_LAUNCHER=$checkout/tests/compile_once.sh
export OBJECT_CACHE=$checkout/build/installed-objects
mkdir -p "$OBJECT_CACHE"

# The clone holds what `git add --all` would commit.
git init -q "$scratch/clone"
git -C "$checkout" --git-dir="$scratch/clone/.git" --work-tree=. add --all
cd "$scratch"
git -C clone -c user.name=test -c user.email=test@localhost commit -q --no-gpg-sign -m Snapshot
git -C clone reset -q --hard

python -m build --outdir dist clone >build.log 2>&1 || { cat build.log; exit 1; }  # sdist to wheel
python -m venv environment

# The editable install is last, since it leaves its modules in the clone.
for source in dist/*.whl ./clone "git+file://$scratch/clone" --editable=./clone; do
  environment/bin/pip install -q "$source"
  for folder in . clone; do
    (cd $folder && "$scratch/environment/bin/python" -c '
import fastml.book as book
assert book.classify0([0, 0], *book.create_data_set(), 3) == "B"')
  done
  environment/bin/fastml --version
  environment/bin/pip uninstall -q -y fastml-kernels
  echo "installs and runs from $source"
done
