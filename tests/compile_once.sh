#!/usr/bin/env bash
# A compiler launcher that reuses an object from $OBJECT_CACHE if the compiler, the flags and the
# preprocessed source are the same. ccache would also compare paths, and pip builds in random ones.
set -euo pipefail
flags=() paths=()
arguments=("$@")
while (($#)); do
  case $1 in
    -o) object=$2 && shift ;;
    -MT | -MF | -isystem | -c) paths+=("$1" "$2") && shift ;;
    -I*) paths+=("$1") ;;
    *) flags+=("$1") ;;
  esac
  shift
done

preprocess=(-E -P -Wno-builtin-macro-redefined -U__FILE__)
key=$({
  "${flags[0]}" --version && echo "${flags[@]}" && "${flags[@]}" "${paths[@]}" "${preprocess[@]}"
} | git hash-object --stdin)
if [[ -e $OBJECT_CACHE/$key ]]; then
  cp "$OBJECT_CACHE/$key" "$object"
else
  "${arguments[@]}"
  cp "$object" "$OBJECT_CACHE/$key.$$"
  mv "$OBJECT_CACHE/$key.$$" "$OBJECT_CACHE/$key"
fi
