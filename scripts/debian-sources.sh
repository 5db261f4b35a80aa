#!/bin/sh
# Unpacks Debian's sources of zstd, zlib and cJSON into the folder $1, for building the runtime for other systems, and
# writes $1/sources.cmake, which points CMake at them. Nothing is installed, so it needs no privileges. Where apt knows
# no Debian mirror, that file is empty and CMake fetches the libraries from their own repositories.
set -eu

rm -rf "$1"
mkdir -p "$1/apt/lists/partial"
cd "$1"
# shellcheck disable=SC2016 # apt expands it
apt-get indextargets --no-release-info --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
    2>/dev/null | grep -E '/debian(-security)?/ [a-z]+(-security)? ' | sort -u >apt/sources.list

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

: >apt/sources.cmake
if [ -s apt/sources.list ]; then
    private_apt update --error-on=any
    private_apt source --download-only libzstd zlib cjson >/dev/null
    for name in zstd zlib cjson; do
        dpkg-source -q --no-check --extract ./*"$name"_*.dsc "$name" >/dev/null
        variable=FETCHCONTENT_SOURCE_DIR_QSKIN_$(echo "$name" | tr '[:lower:]' '[:upper:]')
        echo "set($variable \"\${CMAKE_CURRENT_LIST_DIR}/$name\" CACHE PATH \"\")" >>apt/sources.cmake
    done
fi
mv apt/sources.cmake .
rm -rf apt ./*_*
