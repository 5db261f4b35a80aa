#!/bin/sh
# Usage: install.sh install|uninstall, with the settings that mk/install.mk puts in the environment.
# Both walk the same list of files, so that neither can miss one.
set -eu
action=$1
umask 022
: "${BINDIR:=$PREFIX/bin}" "${LIBDIR:=$PREFIX/lib}" "${INCLUDEDIR:=$PREFIX/include}" "${DATADIR:=$PREFIX/share}"
: "${MANDIR:=$DATADIR/man}"
case $PREFIX in
/* | '') ;;
*) echo "PREFIX must be an absolute path, not $PREFIX" >&2 && exit 2 ;;
esac

# Removes the file, since a running program may have it mapped, and succeeds if a new one is to take its place.
vacate() {
    rm -f "$DESTDIR$1" || exit
    [ "$action" = install ] || return 1
    mkdir -p "$(dirname "$DESTDIR$1")" || exit
}

copy() { # MODE SOURCE TARGET
    if vacate "$3"; then install -m "$1" "$2" "$DESTDIR$3"; fi
}

link() { # TEXT TARGET
    if vacate "$2"; then ln -s "$1" "$DESTDIR$2"; fi
}

generate() { # TARGET COMMAND...
    target=$1
    shift
    if vacate "$target"; then "$@" >"$DESTDIR$target"; fi
}

# Under the prefix, a folder is written from ${prefix}, so that pkg-config can move it.
pkg_config_folder() {
    case $1 in
    "$PREFIX"/*) echo "\${prefix}${1#"$PREFIX"}" ;;
    *) echo "$1" ;;
    esac
}

fill_in() {
    sed -e "s|@VERSION@|$VERSION|; s|@STATIC_LIBS@|$STATIC_LIBS|; s|@PREFIX@|$PREFIX|" \
        -e "s|@LIBDIR@|$(pkg_config_folder "$LIBDIR")|; s|@INCLUDEDIR@|$(pkg_config_folder "$INCLUDEDIR")|" \
        -e "s|@DATADIR@|$(pkg_config_folder "$DATADIR")|; s|@ABI@|$ABI|" \
        -e "s|@LIB_TO_INCLUDE@|$(realpath -sm --relative-to="$LIBDIR" "$INCLUDEDIR")|" \
        -e "s|@LIB_TO_DATA@|$(realpath -sm --relative-to="$LIBDIR" "$DATADIR")|" "$1"
}

for tool in $TOOLS; do
    copy 755 "$BUILD/bin/$tool" "$BINDIR/$tool"
    generate "$MANDIR/man1/$tool.1" "$BUILD/bin/$tool" --help-man
    generate "$DATADIR/bash-completion/completions/$tool" "$BUILD/bin/$tool" --help-completion
done
for name in qskin qskin-runtime qskin-spine qskin-gl; do
    copy 644 "$BUILD/lib/lib$name.a" "$LIBDIR/lib$name.a"
    copy 644 "$BUILD/lib/lib$name.so.$VERSION" "$LIBDIR/lib$name.so.$VERSION"
    link "lib$name.so.$VERSION" "$LIBDIR/lib$name.so.$ABI"
    link "lib$name.so.$ABI" "$LIBDIR/lib$name.so"
    generate "$LIBDIR/pkgconfig/$name.pc" fill_in "packaging/$name.pc.in"
done
for name in qskin-config qskin-config-version; do
    generate "$LIBDIR/cmake/qskin/$name.cmake" fill_in "packaging/$name.cmake.in"
done
for file in lib/include/qskin/*.h; do
    copy 644 "$file" "$INCLUDEDIR/qskin/${file##*/}"
done
for file in shaders/*.* shaders/*/*.* bench/suites/*.* testdata/creature/*.* testdata/gltf/hero.glb \
    tools/qrotsim/record.html; do
    name=${file#bench/} && name=${name#testdata/} && name=${name#gltf/} && name=${name#tools/qrotsim/}
    [ ! -f "$file" ] || copy 644 "$file" "$DATADIR/qskin/$name"
done
# The guides' samples keep the paths that they have in the source, so that the same commands work in both places.
for file in LICENSE README.md CHANGELOG.md bench/ci/* docs/*.* docs/*/*.* examples/*.* examples/*/*.* shaders/*.glsl \
    testdata/gltf/hero.glb testdata/gltf/md5/*.* testdata/bvh/kick.bvh testdata/traces/flicks.csv; do
    [ ! -f "$file" ] || copy 644 "$file" "$DATADIR/doc/qskin/$file"
done

if [ "$action" = uninstall ]; then
    for folder in "$INCLUDEDIR/qskin" "$LIBDIR/cmake/qskin" "$DATADIR/qskin" "$DATADIR/doc/qskin"; do
        [ ! -d "$DESTDIR$folder" ] || find "$DESTDIR$folder" -type d -empty -delete
    done
fi
case $DESTDIR$LIBDIR in
/usr/*) [ "$(id -u)" != 0 ] || PATH=$PATH:/sbin ldconfig ;;
esac
