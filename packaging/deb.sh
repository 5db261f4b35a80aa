#!/bin/sh
# Usage: deb.sh VERSION BUILD. Turns the installation in BUILD/deb/debian/qskin into a package in BUILD.
set -eu
version=$1 build=$2
umask 022
architecture=$(dpkg --print-architecture)
root=$build/deb/debian/qskin
mkdir "$root/DEBIAN"

strip --strip-unneeded "$root"/usr/bin/* "$root"/usr/lib/*.so."$version"
strip --strip-debug "$root"/usr/lib/*.a
gzip -9n "$root"/usr/share/man/man1/*.1
cp LICENSE "$root/usr/share/doc/qskin/copyright"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
for name in qskin qskin-runtime qskin-gl; do
    echo "lib$name ${version%%.*} qskin (>= $version)"
done >"$root/DEBIAN/shlibs"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)

# dpkg-shlibdeps runs only in what looks like a source package.
printf 'Source: qskin\n\nPackage: qskin\nArchitecture: any\n' >"$build/deb/debian/control"
linked=$(cd "$build/deb" && dpkg-shlibdeps -O -xqskin --warnings=0 debian/qskin/usr/bin/* debian/qskin/usr/lib/*.so."$version")

sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$(du -sk "$root/usr" | cut -f 1)/
    s#@LINKED@#${linked#shlibs:Depends=}#" packaging/control.in >"$root/DEBIAN/control"
package=$build/qskin_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
