// A mesh's vertices and indices, and the techniques that read them.
import { asOptions, refuse } from './error.js';
import type { Address } from './exports.js';
import { c, copyOut, withArena } from './memory.js';
import { check, err } from './module.js';
import { constant, constantName, constantsOf, read, readAll, sizeOf, write } from './structs.js';

export interface BufferOptions {
  /** Front faces are clockwise. Otherwise they are counter-clockwise, as WebGL expects. */
  clockwise?: boolean;
  noUvs?: boolean;
  /** The model must have tangents: see LoadOptions. */
  tangents?: boolean;
  colors?: boolean;
  /** Gives `deltas`, and each vertex its range of them, for the shader "morph". */
  morphs?: boolean;
  wideJoints?: boolean;
  wideIndices?: boolean;
}

export type AttributeName = 'position' | 'normal' | 'joints' | 'weights' | 'tangent' | 'uv' | 'color' | 'morphs';

/** The arguments of WebGL's vertexAttribPointer or, if it is `integer`, of vertexAttribIPointer. */
export interface Attribute {
  name: AttributeName;
  /** Where the shader "attributes" expects it. */
  location: number;
  components: number;
  /** Such as gl.FLOAT. */
  type: number;
  normalized: boolean;
  integer: boolean;
  offset: number;
}

/** Copies, which stay valid when the model is freed. */
export interface MeshBuffers {
  vertices: Uint8Array;
  stride: number;
  attributes: Attribute[];
  indices: Uint16Array | Uint32Array;
  /** gl.UNSIGNED_SHORT or gl.UNSIGNED_INT. */
  indexType: number;
  deltas: Float32Array;
  /** The bytes in one delta. */
  deltaSize: number;
}

const GL_TYPES: Record<string, number> = {
  uint8: 0x1401, snorm16: 0x1402, uint16: 0x1403, unorm16: 0x1403, uint32: 0x1405, float32: 0x1406,
};

interface Layout {
  attributes: number[];
  stride: number;
  indexSize: number;
  deltaSize: number;
  vertexBytes: number;
  indexBytes: number;
  deltaBytes: number;
}

function attributesOf(layout: Layout): Attribute[] {
  return [...constantsOf('ATTRIBUTE')].map(([name, location]) => {
    const [components, code, offset] = layout.attributes.slice(3 * location), type = constantName('TYPE', code);
    return { name: name as AttributeName, location, components, type: GL_TYPES[type], offset,
             normalized: type.includes('norm'), integer: type.startsWith('uint') };
  }).filter(attribute => attribute.components > 0);
}

export function meshBuffers(model: Address, mesh: Address, options: BufferOptions): MeshBuffers {
  asOptions(options, ...constantsOf('BUFFERS').keys());
  return withArena(arena => {
    const sizes = arena.allocate(sizeOf('qs_buffer_layout'));
    check(c.qs_mesh_buffers(model, mesh, write(arena, 'qs_buffers_job', options, 'BUFFERS'), sizes, err));
    const layout = read<Layout>('qs_buffer_layout', sizes), { vertexBytes, indexBytes, deltaBytes } = layout;
    const [vertices, indices, deltas] = [vertexBytes, indexBytes, deltaBytes].map(size => arena.allocate(size));
    const job = { ...options, vertices, indices, deltas, vertexCapacity: vertexBytes, indexCapacity: indexBytes,
                  deltaCapacity: deltaBytes };
    check(c.qs_mesh_buffers(model, mesh, write(arena, 'qs_buffers_job', job, 'BUFFERS'), 0, err));
    const wide = layout.indexSize === 4;
    return {
      vertices: new Uint8Array(copyOut(vertices, vertexBytes)), stride: layout.stride, attributes: attributesOf(layout),
      indices: new (wide ? Uint32Array : Uint16Array)(copyOut(indices, indexBytes)),
      indexType: wide ? GL_TYPES.uint32 : GL_TYPES.uint16,
      deltas: new Float32Array(copyOut(deltas, deltaBytes)), deltaSize: layout.deltaSize,
    };
  });
}

/** A form of palette, and the shader of the same name that reads it. */
export type FloatTechnique = 'quat' | 'quat-fold' | 'quat-expand' | 'mat3x4' | 'mat4' | 'dualquat';
export type IntegerTechnique = 'quat-packed';

export interface Technique {
  address: Address;
  jointBytes: number;
  integer: boolean;
}

const techniques = new Map<string, Technique>();

export function findTechnique(name: string): Technique {
  if (techniques.size === 0) {
    readAll<{ name: string, flags: number, jointBytes: number }>('qs_technique', c.qs_technique_at).forEach((row, i) => {
      const integer = (row.flags & constant('TECHNIQUE', 'integer')) !== 0;
      if (!(row.flags & constant('TECHNIQUE', 'exact')))
        techniques.set(row.name, { address: c.qs_technique_at(i), jointBytes: row.jointBytes, integer });
    });
  }
  return techniques.get(name) ?? refuse(`there is no technique "${name}"; give one of ${[...techniques.keys()].join(', ')}`);
}
