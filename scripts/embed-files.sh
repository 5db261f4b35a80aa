#!/bin/sh
# Usage: embed-files.sh HEADER TYPE PREFIX FILE...
# Prints C that defines `const TYPE TYPEs[]`: each file's path without PREFIX, its bytes and a NUL, and its size.
set -eu
header=$1 type=$2 prefix=$3
shift 3

printf '#include "%s"\n\nconst %s %ss[] = {\n' "$header" "$type" "$type"
for file; do
    printf '{ "%s", (const unsigned char[]){\n' "${file#"$prefix"}"
    od -An -v -tu1 "$file" | sed 's/^ *//; s/  */,/g; s/[0-9]$/&,/'
    printf '0 }, %d },\n' "$(wc -c <"$file")"
done
printf '{ NULL, NULL, 0 } };\n'
