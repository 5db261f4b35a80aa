#!/bin/sh
# Usage: fetch-drivers.sh DIR [trixie|trixie-backports]
# Unpacks Mesa's drivers from Debian 13 or its backports, with their DRM shims and all that they need, into a folder for
# `qskinbench cost --drivers DIR`. They come from the mirror that apt uses here, or from $DEBIAN_MIRROR. Nothing is
# installed or run, so it needs no privileges.
set -eu
: "${1:?usage: fetch-drivers.sh DIR [trixie|trixie-backports]}"
release=${2:-trixie-backports}

# shellcheck disable=SC2016 # apt expands it
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$' || true)}
if [ -z "$mirror" ]; then
    echo "apt knows no Debian mirror here: install mesa-drm-shim, or set DEBIAN_MIRROR" >&2
    exit 3
fi

mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial"
root=$(realpath "$1")
: >"$root/apt/status"
for suite in trixie trixie-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    [ "$suite" != "$release" ] || break
done >"$root/apt/sources.list"

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$root/apt/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State="$root/apt" \
        -o Dir::State::Status="$root/apt/status" -o Dir::Cache="$root/apt" -o Acquire::Languages=none \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

private_apt update --error-on=any
private_apt install --download-only --no-install-recommends --target-release "$release" \
    mesa-drm-shim mesa-vulkan-drivers libvulkan1 libegl1 libegl-mesa0 libopengl0 libgles2
for package in "$root"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done
rm -r "$root/apt"
