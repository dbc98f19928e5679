#!/usr/bin/env bash
# `seq-decompose | seq-cluster | seq-split` with the heavy steps under GNU parallel.
# Usage: parallel.sh FILE [OPTION FOR PARALLEL]... >groups.jsonl
set -euo pipefail

input=$1
shift
members=$(mktemp)
trap 'rm -f "$members"' EXIT

# seq-map numbers the sequences before they are cut into blocks, so ids stay unique.
in_blocks() {
    seq-map --to jsonl -- "$input" | parallel --pipe --keep-order --block 64M --halt now,fail=1 "$@"
}

in_blocks "$@" 'seq-decompose | seq-matrix -m 1' | seq-matrix -m 1 --only-first | seq-cluster >"$members"
in_blocks "$@" "seq-decompose | seq-map --clusters ${members@Q}" | seq-split
