#!/bin/sh
# Usage: check-shaders.sh BUILD
# Holds every shader to the GLSL specification, which other vendors' compilers follow more strictly than Mesa's.
set -eu
bin=$1/bin
out=$1/glsl
rm -rf "$out"

# Every technique, storage, weight count, stage and API of the benchmark.
"$bin/qskinbench" shaders -o "$out"
"$bin/qskinbench" shaders --tangents -o "$out/tangents"

# Each technique alone, as someone who copies its file has it, with the morphs.
for file in shaders/*.glsl; do
    grep -q '^// palette:' "$file" || continue
    for version in '330 core' '300 es'; do
        { echo "#version $version" && cat "$file" shaders/morph.glsl && echo 'void main() {}'; } \
            >"$out/alone.${file##*/}.${version#* }.vert"
    done
done

# Each storage likewise. Without a precision of its own, OpenGL ES may read a texture's palette in 8 bits.
for storage in shaders/storage/*.glsl; do
    for integer in 0 1; do
        printf '#version 310 es\n#define QS_JOINTS 9\n#define QS_ROWS 1\n#define QS_INTEGER_PALETTE %s\n%s\n%s\n' $integer \
            "$(cat "$storage")" 'void main() { gl_Position = vec4(QS_ROW(0, 0)); }' >"$out/alone.${storage##*/}.$integer.vert"
    done
done
if glslangValidator -i "$out"/alone.*.[01].vert | grep -E 'lowp|mediump' >&2; then
    echo "a storage has less than full precision" >&2
    exit 1
fi

# The techniques as HLSL, in a vertex shader, with and without what the defines add.
hlsl_count=0
for file in shaders/*.glsl; do
    grep -q '^// palette:' "$file" || continue
    for defines in -DQS_WEIGHTS=1 '-DQS_TANGENTS -DQS_MIRRORS'; do
        [ "$file" != shaders/quat-exact.glsl ] || defines="$defines -DQS_EXACT_FORM=1"
        sed "s|TECHNIQUE_FILE|${file##*/}|" tests/gl/vertex.hlsl >"$out/vertex.hlsl"
        # shellcheck disable=SC2086 # the defines are several words
        glslangValidator -V -D -e main -S vert -Ishaders $defines -o "$out/vertex.spv" "$out/vertex.hlsl" >"$out/log" ||
            { echo "$file, as HLSL with $defines:" && cat "$out/log" && exit 1; } >&2
        hlsl_count=$((hlsl_count + 1))
    done
done

# The renderers' programs, as Mesa received them.
capture() {
    name=$1
    shift
    mkdir "$out/$name"
    LIBGL_ALWAYS_SOFTWARE=1 MESA_SHADER_CACHE_DISABLE=true MESA_SHADER_CAPTURE_PATH="$out/$name" "$@" \
        --frames 0:1 --size 16x16 -o "$out/$name/frames" >/dev/null
    for program in "$out/$name"/*.shader_test; do
        awk -v base="$out/$name.${program##*/}" '/^\[vertex shader\]/ { to = base ".vert"; next }
            /^\[fragment shader\]/ { to = base ".frag"; next } to { print > to }' "$program"
    done
}
capture model "$bin/qskinplay" render testdata/creature/creature.md5mesh --skeleton
capture gltf "$bin/qskinplay" render testdata/gltf/hero.glb
capture spine "$bin/qskinplay" render testdata/spine/angler.json
capture ball "$bin/qrotsim" replay testdata/traces/flicks.csv

set -- "$out"/*.vert "$out"/*.frag "$out"/*.comp "$out"/tangents/*
if ! glslangValidator -t "$@" >"$out/log"; then
    grep -B1 ERROR "$out/log" >&2
    exit 1
fi
echo "$# shaders are valid GLSL, and $hlsl_count valid HLSL"
