#!/bin/sh
# Fails if a file below the given root includes a private header that its layer may not use.
set -eu
cd "${1:-.}"
status=0

# The first argument is a folder, and the second the layers that it may not include. The tools may use utf8.h, so
# that they need no decoder of their own.
forbid() {
    if grep -rnE --include='*.c' --include='*.h' --include='*.cpp' "#[[:space:]]*include[[:space:]]*[\"<]([^\">]*\.\./)?(lib/)?($2)/" "$1" |
        grep -v '^tools/.*import/text/utf8.h' >&2; then
        echo "$1 may not include from these layers: $2 (see docs/architecture.md)" >&2
        status=1
    fi
}

forbid lib/include 'runtime|import|export|gpu'
forbid lib/runtime 'import|export|gpu'
forbid lib/import 'export|gpu'
forbid lib/export 'gpu'
forbid lib/gpu 'import|export'
forbid tools 'runtime|import|export|gpu'
exit $status
