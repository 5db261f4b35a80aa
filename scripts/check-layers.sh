#!/bin/sh
# Fails if a file below the given root includes a private header that its layer may not use.
set -eu
cd "${1:-.}"
status=0

# The first argument is a folder, and the second the layers that it may not include.
forbid() {
    if grep -rnE --include='*.c' --include='*.h' --include='*.cpp' "#[[:space:]]*include[[:space:]]*[\"<]([^\">]*\.\./)?(lib/)?($2)/" "$1" >&2; then
        echo "$1 may not include from these layers: $2 (see docs/architecture.md)" >&2
        status=1
    fi
}

forbid lib/include 'runtime|import|export|gpu'
forbid lib/runtime 'import|export|gpu'
forbid lib/import 'export|gpu'
forbid lib/export 'gpu'
forbid lib/gpu 'import|export'
forbid tools 'import|export|gpu'
exit $status
