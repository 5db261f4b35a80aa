#!/bin/sh
# Usage: gate.sh BASELINE.json FOLDER [MODEL, CLIPS AND OPTIONS OF qskinbench run...]
# Measures into FOLDER. If the baseline exists, repeats its sizes and exits 1 on a regression.
set -eu
baseline=$1 out=$2
shift 2

[ ! -f "$baseline" ] || set -- "$@" --like "$baseline"
qskinbench run "$@" -o "$out/run.json" -o "$out/run.html" -o "$out/run.md" -o "$out/run.xml"
if [ -f "$baseline" ]; then
    qskinbench compare "$baseline" "$out/run.json" -o "$out/gate.md" -o "$out/gate.xml"
else
    echo "There is no $baseline yet. Keep $out/run.json under that name to gate later runs."
fi
