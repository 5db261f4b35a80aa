#!/bin/sh
# Installs the Debian or Ubuntu packages of the named groups that are missing. Elsewhere it prints the list.
set -eu

group() {
    case $1 in
    build) echo gcc g++ libc6-dev pkgconf libcglm-dev libcjson-dev libpng-dev libzstd-dev zlib1g-dev libyaml-dev \
        libwebp-dev libstb-dev libepoxy-dev libmeshoptimizer-dev libegl1 libegl-mesa0 libopengl0 libgles2 \
        libgl1-mesa-dri nettle-dev libdraco-dev libvulkan-dev glslang-dev spirv-tools ;;
    test) echo dpkg-dev glslang-tools libcmocka-dev libgles-dev mesa-vulkan-drivers vulkan-validationlayers python3 python3-zstandard ;;
    ci) echo clang clang-format clang-tidy libclang-rt-dev libomp-dev mypy node-typescript shellcheck \
        assimp-utils libbenchmark-tools python3-scipy python3-numpy abigail-tools cmake locales \
        qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
    browser) echo chromium python3 "$(command -v npm >/dev/null || echo npm)" ;;
    wasm) echo cmake dpkg-dev clang lld llvm wasi-libc libclang-rt-dev-wasm32 "$(command -v npm >/dev/null || echo npm)" ;;
    web) echo "$(group wasm)" node-typescript ;;
    portable) echo "$(group wasm)" python3 gcc-mingw-w64-x86-64-win32 wine wine64 ;;
    peers) echo libassimp-dev libogre-1.12-dev ;;
    *) echo "no package group is named $1; there are build, test, ci, browser, wasm, web, portable and peers" >&2 && exit 2 ;;
    esac
}

wanted=
for name; do
    wanted="$wanted $(group "$name")"
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "Install your system's equivalents of these Debian packages:$wanted"
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing:$missing"
$sudo apt-get update
# shellcheck disable=SC2086 # a list of words
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
