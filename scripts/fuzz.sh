#!/bin/sh
# Usage: fuzz.sh FOLDER NAME SECONDS. Runs FOLDER/fuzzers/NAME, keeping its corpus, log and findings in FOLDER/NAME.
set -eu
name=$2 seconds=$3 fuzzer=$1/fuzzers/$2 work=$1/$2
longest=65536

mkdir -p "$work/corpus"
patterns=$(sed -n 's|^// seeds: ||p' "tests/fuzz/fuzz_$name.c")
for seed in $patterns "tests/fuzz/cases/$name"/*; do
    [ ! -f "$seed" ] || head -c $longest "$seed" >"$work/corpus/$(echo "$seed" | tr / _)"
done

set -- -max_total_time="$seconds" -max_len=$longest -timeout=25 -print_final_stats=1 -artifact_prefix="$work/"
[ ! -f "tests/fuzz/$name.dict" ] || set -- "$@" -dict="tests/fuzz/$name.dict"
if "$fuzzer" "$@" "$work/corpus" >"$work/log" 2>&1; then
    echo "ok    fuzz $name: $(sed -n 's/^Done //p' "$work/log")"
else
    tail -n 60 "$work/log"
    echo "FAIL  fuzz $name: the whole report is in $work/log"
    exit 1
fi
