#!/bin/sh
# Stands in for the compiler in `make lint`, so that clang-tidy gets each file's real flags, and a file is checked again
# only when it or one of its headers changes. The arguments end in: -c SOURCE -o STAMP.
set -eu
source='' stamp='' previous=''
for word; do
    shift
    case $previous:$word in
    -c:*) source=$word ;;
    -o:*) stamp=$word ;;
    *:-c | *:-o | *:-MMD | *:-MP) ;;
    *) set -- "$@" "$word" ;;
    esac
    previous=$word
done

# The analyzer gets a small budget for each function, so that the whole tree is quick enough for every CI run.
if ! report=$(clang-tidy --quiet "$source" -- "$@" -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=12000 2>&1); then
    echo "$report"
    exit 1
fi
clang "$@" -MM -MP -MT "$stamp" -MF "${stamp%.o}.d" "$source"
echo "$stamp: .clang-tidy" >>"${stamp%.o}.d"
touch "$stamp"
