#!/bin/sh
# Usage: pack.sh FOLDER VERSION. Makes FOLDER/qskin-VERSION.tgz from the WebAssembly that was built in FOLDER/wasm.
set -eu
package=$1/package
rm -rf "$package"
tsc --project web --outDir "$package"
cp "$1/wasm/qskin.wasm" web/README.md LICENSE "$package"
sed "s/@VERSION@/$2/" web/package.json.in >"$package/package.json"

# The shaders become a module, since a page cannot import a text file.
names=$(cd shaders && printf '%s\n' ./*.glsl storage/*.glsl | sed 's|^\./||; s|\.glsl$||')
# shellcheck disable=SC2016,SC2086 # JavaScript, and a list of words
node -e 'const texts = process.argv.slice(1).map(name => [name, fs.readFileSync(`shaders/${name}.glsl`, "utf8")]);
    console.log("export const shaders =", JSON.stringify(Object.fromEntries(texts), null, 1));' $names >"$package/shaders.js"
{
    echo "/** The files of qskin's folder shaders, as GLSL ES 3.00 with no #version line. */"
    echo 'export declare const shaders: {'
    echo "$names" | sed "s/.*/  readonly '&': string;/"
    echo '};'
} >"$package/shaders.d.ts"

# The module holds code of these three, whose licences ask for their notices.
notice() {
    printf '\n== %s ==\n\n' "$1"
    cat "$2"
}
{
    notice zstd "$1/wasm/zstd.LICENSE"
    notice zlib "$1/wasm/zlib.LICENSE"
    notice wasi-libc "${WASI_LIBC_LICENSE:-/usr/share/doc/wasi-libc/copyright}"
} >"$package/THIRD-PARTY-NOTICES"

(cd "$1" && npm pack --silent ./package >/dev/null)
echo "$1/qskin-$2.tgz: with gzip, the WebAssembly is $(gzip -9 <"$package/qskin.wasm" | wc -c) bytes," \
    "and the wrapper $(find "$package" -name '*.js' ! -name shaders.js -exec cat {} + | gzip -9 | wc -c)"
