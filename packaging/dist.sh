#!/bin/sh
# Usage: dist.sh NAME BUILD. Writes BUILD/NAME.tar.gz from the files that git tracks, or in an unpacked tarball from
# all that are not built.
set -eu
name=$1 build=$2
mkdir -p "$build"
if [ -e .git ]; then
    git ls-files -z >"$build/dist-files"
    date=@$(git log -1 --format=%ct)
else
    find . \( -path ./build -o -samefile "$build" \) -prune -o ! -type d -printf '%P\0' >"$build/dist-files"
    date=./Makefile
fi
LC_ALL=C sort -z -o "$build/dist-files" "$build/dist-files"
tar --create --null --files-from "$build/dist-files" --transform "s|^|$name/|S" --owner 0 --group 0 --numeric-owner \
    --mode u=rwX,go=rX --mtime "$date" --use-compress-program 'gzip -n' --file "$build/$name.tar.gz"
rm "$build/dist-files"
echo "$build/$name.tar.gz"
