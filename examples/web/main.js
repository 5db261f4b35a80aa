// Draws an animated character with WebGL2, and lets a drag spin it. docs/guides/web.md explains each step.
import { Character, attachSpinner, loadModel } from 'qskin';
import { shaders } from 'qskin/shaders';

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext('webgl2'));
const model = await loadModel('hero.qsk');

const VERTEX_SHADER = `#version 300 es
#define QS_JOINTS ${model.joints.length}
#define QS_MORPHS ${Math.max(1, model.morphs.length)}
#define QS_EXACT_FORM 0
${shaders.morph}
${shaders.quat}
${shaders.attributes}
layout(location = 5) in vec2 uv;
layout(location = 7) in uvec2 morphs;
uniform vec4 orientation;
uniform vec3 centre, scale;
out vec3 facing;
out vec2 place;

vec3 turned(vec3 v)
{
    return v + 2.0 * cross(orientation.xyz, cross(orientation.xyz, v) + orientation.w * v);
}

void main()
{
    vec3 position = qs_position, normal = qs_normal;
    qs_morph(position, normal, morphs);
    qs_skin(position, normal, QS_VERTEX_WEIGHTS);
    gl_Position = vec4(turned(position - centre) * scale, 1.0);
    facing = turned(normal);
    place = uv;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
uniform sampler2D image;
uniform vec3 color;
in vec3 facing;
in vec2 place;
out vec4 pixel;

void main()
{
    float light = 0.3 + 0.7 * max(dot(normalize(facing), vec3(0.36, 0.48, 0.8)), 0.0);
    pixel = vec4(pow(light * color * texture(image, place).rgb, vec3(1.0 / 2.2)), 1.0);
}`;

/** @returns {WebGLProgram} */
function makeProgram() {
  const program = /** @type {WebGLProgram} */ (gl.createProgram());
  for (const type of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, type === gl.VERTEX_SHADER ? VERTEX_SHADER : FRAGMENT_SHADER);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(String(gl.getShaderInfoLog(shader)));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(String(gl.getProgramInfoLog(program)));
  return program;
}

/**
 * The mesh's colour image, or white.
 * @param {import('qskin').Mesh} mesh
 */
async function makeTexture(mesh) {
  const map = mesh.surface?.maps.color, file = map && model.images[map.image].data;
  const image = file ? await createImageBitmap(new Blob([file]), { premultiplyAlpha: 'none' })
    : new ImageData(new Uint8ClampedArray([255, 255, 255, 255]), 1);
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.generateMipmap(gl.TEXTURE_2D);
  return texture;
}

/**
 * The morphs' deltas, in whole lines of the length that the shader expects.
 * @param {Float32Array} deltas
 */
function makeDeltaTexture(deltas) {
  const WIDTH = 2048, height = Math.floor(deltas.length / (4 * WIDTH)) + 1, texels = new Float32Array(4 * WIDTH * height);
  texels.set(deltas);
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, WIDTH, height, 0, gl.RGBA, gl.FLOAT, texels);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  return texture;
}

/**
 * @param {import('qskin').Mesh} mesh
 * @param {number} index
 */
async function upload(mesh, index) {
  const { vertices, stride, attributes, indices, indexType, deltas } = model.buffers(index, { morphs: true });
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
  for (const { location, components, type, normalized, integer, offset } of attributes) {
    gl.enableVertexAttribArray(location);
    if (integer) gl.vertexAttribIPointer(location, components, type, stride, offset);
    else gl.vertexAttribPointer(location, components, type, normalized, stride, offset);
  }
  const textures = [await makeTexture(mesh), makeDeltaTexture(deltas)];
  return { array, count: indices.length, indexType, surface: mesh.surface, textures };
}

const program = makeProgram(), parts = await Promise.all(model.meshes.map(upload));
const uniforms = Object.fromEntries(['qs_palette', 'qs_morph_weights', 'qs_delta_texture', 'orientation', 'centre', 'scale', 'color']
  .map(name => [name, gl.getUniformLocation(program, name)]));

export const hero = new Character(model);
export const spinner = await attachSpinner(canvas, { drag: 'grip', damping: 2 });
const palette = hero.palette('quat'), { min, max } = hero.bounds();
const morphWeights = new Float32Array(4 * Math.max(1, Math.ceil(model.morphs.length / 4)));

// Root motion keeps the walk on the spot.
hero.setRoot({ joint: 0 });
hero.play(0, { loop: true });
model.clips.forEach((clip, index) => document.querySelector('nav')?.append(Object.assign(document.createElement('button'),
  { textContent: clip.name, onclick: () => hero.play(index, { loop: true, fade: 0.25 }) })));

/** @param {import('qskin').Quat} orientation */
export function draw(orientation) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio), height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  gl.viewport(0, 0, width, height);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.enable(gl.DEPTH_TEST);
  gl.useProgram(program);
  // The model's diagonal spans the shorter side.
  const size = 2 * Math.min(width, height) / model.diagonal;
  gl.uniform3f(uniforms.scale, size / width, size / height, -1 / model.diagonal);
  gl.uniform3fv(uniforms.centre, min.map((low, axis) => (low + max[axis]) / 2));
  gl.uniform4f(uniforms.orientation, ...orientation);
  gl.uniform4fv(uniforms.qs_palette, hero.palette('quat', palette));
  morphWeights.set(hero.morphWeights());
  gl.uniform4fv(uniforms.qs_morph_weights, morphWeights);
  gl.uniform1i(uniforms.qs_delta_texture, 1);
  for (const { array, count, indexType, surface, textures } of parts) {
    if (surface?.doubleSided) gl.disable(gl.CULL_FACE);
    else gl.enable(gl.CULL_FACE);
    gl.bindVertexArray(array);
    textures.forEach((texture, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
    gl.uniform3fv(uniforms.color, surface?.color.slice(0, 3) ?? [1, 1, 1]);
    gl.drawElements(gl.TRIANGLES, count, indexType, 0);
  }
}

/** @type {number | undefined} */
let previous;
requestAnimationFrame(function frame(now) {
  hero.update((now - (previous ?? now)) / 1000);
  previous = now;
  draw(spinner.state(now).orientation);
  requestAnimationFrame(frame);
});
