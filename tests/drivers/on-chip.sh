#!/bin/sh
# Usage: on-chip.sh ROOT CHIP COMMAND...
# Runs a command on Mesa's driver for a chip that is not there: an AMD name, such as navi21, or "nv" and an NVIDIA
# chipset, such as nv134. ROOT is from scripts/fetch-drivers.sh, or is empty where the host has the shims.
set -eu
root=$1
chip=$2
shift 2
case $chip in
nv*) set -- LD_PRELOAD=libnouveau_noop_drm_shim.so NOUVEAU_CHIPSET="${chip#nv}" "$@" ;;
*) set -- LD_PRELOAD=libamdgpu_noop_drm_shim.so AMDGPU_GPU_ID="$chip" "$@" ;;
esac
if [ -n "$root" ]; then
    set -- LD_LIBRARY_PATH="$root/usr/lib/$(uname -m)-linux-gnu" \
        __EGL_VENDOR_LIBRARY_DIRS="$root/usr/share/glvnd/egl_vendor.d" "$@"
fi
exec env -u LIBGL_ALWAYS_SOFTWARE -u GALLIUM_DRIVER MESA_SHADER_CACHE_DISABLE=true "$@"
