#!/usr/bin/env bash
# Learns grammars in one way, judges them on whole held-out sequences, and prints one row of TSV.
# Usage: trial.sh FOLDER WHEN SPLIT STRATEGY LENGTH LEARNER, or trial.sh --header
set -euo pipefail

if [[ $1 == --header ]]; then
    echo data when split strategy length learner grammars size structure flat accepted leaked seconds | tr ' ' '\t'
    exit
fi
folder=$1 when=$2 split=$3 strategy=$4 length=$5 learner=$6
# The grammars and members are kept, to be read.
kept=$folder/$when-$split-$strategy-$length-$learner

cut_up() {
    case $strategy in
    whole) cat ;;
    default) seq-decompose -n "$length" ;;
    edges) seq-decompose -n "$length" --edges ;;
    classes) seq-map --rewrite "$kept.classes" ;;
    forest) seq-decompose -s forest --oracle "${ORACLE@Q}" ;;
    *) seq-decompose -n "$length" -s "$strategy" ;;
    esac
}

# The forest's fragments are sequences of the language themselves, so new data is not cut.
cut_new() { if [[ $strategy == forest ]]; then cat; else cut_up; fi; }

# With no members, each first symbol is its own cluster.
label() { if [[ $split == none ]]; then cat; else seq-map --clusters "$kept.members"; fi; }
group() { if [[ $split == none ]]; then cat; else label | seq-split; fi; }

learn() {
    local train=$folder/train.jsonl
    : >"$kept.members"
    if [[ $strategy == classes ]]; then
        seq-matrix -m 1 "$train" | seq-cluster -k "$length" >"$kept.classes"
    fi
    case $when-$split in
    before-cluster) cut_up <"$train" | seq-cluster --members >"$kept.members" ;;
    *-cluster) seq-cluster --members "$train" >"$kept.members" ;;
    esac
    if [[ $when == after ]]; then group | cut_up; else cut_up | group; fi <"$train" |
        seq-infer -a "$learner" --to tsv >"$kept.grammars"
}

# A sequence passes when all its fragments do. seq-match exits with 1 when none passes.
share_accepted() {
    if [[ $when == after ]]; then label | cut_new; else cut_new | label; fi <"$1" |
        { seq-match "$kept.grammars" --by-id || (($? == 1)); } |
        awk -v all="$(wc -l <"$1")" 'END { print all ? NR / all : 0 }'
}

TIMEFORMAT='%U %S'
{ time learn 2>&3; } 3>&2 2>"$kept.time"
accepted=$(share_accepted "$folder/held-out.jsonl")
leaked=$(share_accepted "$folder/near-misses.jsonl")

printf '%s\t' "${folder##*/}" "$when" "$split" "$strategy" "$length" "$learner"
awk -F '\t' -v OFS='\t' -v accepted="$accepted" -v leaked="$leaked" -v time="$(<"$kept.time")" '
    NR > 1 { all += $4; size += $5; structure += $4 * $6; flat += $4 * ($6 < 0.1) }
    END { split(time, t, " "); print NR - 1, size, structure / all, flat / all, accepted, leaked, t[1] + t[2] }
' "$kept.grammars"
