// A model from .qsk files: its lists, and its buffers.
import { type BufferOptions, type MeshBuffers, meshBuffers } from './buffers.js';
import { asOptions, refuse } from './error.js';
import type { Address } from './exports.js';
import { Handle, c, copyOut, withArena } from './memory.js';
import { type Source, bytesOf, check, err, init, nameOf, warnings } from './module.js';
import { constant, constantName, constantsOf, read, readAll, sizeOf, write, writeArray } from './structs.js';
import type { Key, Vec3 } from './types.js';

export interface LoadOptions {
  /** Accepts a model whose joints are scaled unequally along their axes. Only matrix palettes show that exactly. */
  stretch?: boolean;
  /** Keeps the clips compressed in memory. */
  packedClips?: boolean;
  /** Computes tangents for the meshes that have none. */
  tangents?: boolean;
  /** Makes Character.skin several times as fast, for a longer load. */
  fastSkin?: boolean;
  maxMemory?: number;
  maxFileBytes?: number;
  maxJoints?: number;
  maxVertices?: number;
  maxTriangles?: number;
  maxFrames?: number;
}

export interface Joint {
  name: string;
  /** An earlier joint, or -1. */
  parent: number;
  /** In model space: a quaternion, a translation and a scale. */
  bind: readonly number[];
}

export interface Clip {
  name: string;
  duration: number;
}

export interface Morph {
  name: string;
  rest: number;
}

export interface Image {
  name: string;
  /** The bytes of its file, such as a PNG; null if the model only names it. */
  data: Uint8Array | null;
}

export type MapName = 'color' | 'normal' | 'occlusion' | 'emissive' | 'metalRoughness';
export type Wrap = 'repeat' | 'clamp' | 'mirror';

/** How a material uses one of the model's images. */
export interface TextureMap {
  image: number;
  uvSet: number;
  wrap: readonly Wrap[];
}

/** glTF's material. Its colours are linear. */
export interface Material {
  color: readonly [number, number, number, number];
  alphaMode: 'opaque' | 'mask' | 'blend';
  alphaCutoff: number;
  doubleSided: boolean;
  unlit: boolean;
  metallic: number;
  roughness: number;
  emissive: Vec3;
  emissiveStrength: number;
  normalScale: number;
  occlusionStrength: number;
  maps: Partial<Record<MapName, TextureMap>>;
}

export interface Mesh {
  name: string;
  /** The material's name, and the name of the image that the file gives for it. */
  material: string;
  texture: string;
  vertexCount: number;
  triangleCount: number;
  /** Null for a model that came from MD5. */
  surface: Material | null;
}

/** A struct as it is read, with numbers for the fields that the wrapper then translates. */
type Raw<T, Fields extends keyof T> = Omit<T, Fields> & Record<Fields, number>;

function readMaterial(address: Address): Material {
  const raw = read<Raw<Material, 'alphaMode' | 'maps'>>('qs_material', address), maps: Material['maps'] = {};
  for (const [name, index] of constantsOf('MAP')) {
    const map = read<Omit<TextureMap, 'wrap'> & { wrap: number[] }>('qs_map', raw.maps + index * sizeOf('qs_map'));
    if (map.image >= 0) maps[name as MapName] = { ...map, wrap: map.wrap.map(value => constantName<Wrap>('WRAP', value)) };
  }
  return { ...raw, alphaMode: constantName('ALPHA', raw.alphaMode), maps };
}

/** Finds the members of a list by name or index. */
export class Index {
  private readonly byName = new Map<string, number>();

  constructor(private readonly what: string, private readonly items: readonly { name: string }[]) {
    for (let i = items.length - 1; i >= 0; i--) this.byName.set(items[i].name, i);
  }

  find(key: Key): number {
    const MOST_LISTED = 20, index = typeof key === 'number' && this.items[key] ? key : this.byName.get(key as string);
    if (index !== undefined) return index;
    const names = this.items.slice(0, MOST_LISTED).map(item => item.name).join(', ') || 'none';
    return refuse(`there is no ${this.what} ${JSON.stringify(key)}; the model has ${names}` +
      (this.items.length > MOST_LISTED ? ` and ${this.items.length - MOST_LISTED} more` : ''));
  }
}

/** A skeleton, meshes and clips, which never change. Any number of characters may share it. */
export class Model {
  readonly joints: readonly Joint[];
  readonly clips: readonly Clip[];
  readonly morphs: readonly Morph[];
  readonly meshes: readonly Mesh[];
  readonly images: readonly Image[];
  /** The vertices of all the meshes together. */
  readonly vertexCount: number;
  /** Of the box round the vertices at rest. */
  readonly diagonal: number;
  /** glTF has y up, and MD5 z. */
  readonly up: 'y' | 'z';
  readonly stretched: boolean;
  readonly copyright: string;
  /** @internal */
  readonly handle: Handle;
  /** @internal */
  readonly index: Record<'joint' | 'clip' | 'morph' | 'mesh', Index>;

  /** Use loadModel. `warnings` tell of input that is odd but usable. */
  private constructor(model: Address, readonly warnings: readonly string[]) {
    this.handle = new Handle(this, 'model', model, c.qs_model_free);
    const info = read<{ flags: number, maxVertices: number, diagonal: number, copyright: string }>(
      'qs_model_info', c.qs_model_describe(model));
    this.vertexCount = info.maxVertices;
    this.diagonal = info.diagonal;
    this.copyright = info.copyright;
    this.up = info.flags & constant('MODEL', 'y-up') ? 'y' : 'z';
    this.stretched = (info.flags & constant('MODEL', 'stretched')) !== 0;
    this.joints = readAll('qs_joint', i => c.qs_model_joint(model, i));
    this.clips = readAll('qs_clip', i => c.qs_model_clip(model, i));
    this.morphs = readAll('qs_morph', i => c.qs_model_morph(model, i));
    this.meshes = readAll<Raw<Mesh, 'surface'>>('qs_mesh', i => c.qs_model_mesh(model, i))
      .map(mesh => ({ ...mesh, surface: mesh.surface ? readMaterial(mesh.surface) : null }));
    this.images = readAll<{ name: string, data: Address, size: number }>('qs_model_image', i => c.qs_model_get_image(model, i))
      .map(({ name, data, size }) => ({ name, data: data ? new Uint8Array(copyOut(data, size)) : null }));
    this.index = { joint: new Index('joint', this.joints), clip: new Index('clip', this.clips),
                   morph: new Index('morph', this.morphs), mesh: new Index('mesh', this.meshes) };
  }

  /** @internal */
  static open(files: readonly { name: string, bytes: Uint8Array }[], { fastSkin, ...options }: LoadOptions): Model {
    warnings.length = 0;
    const model = withArena(arena => {
      const opts = write(arena, 'qs_load_opts', { ...options, noLayout: !fastSkin, warn: c.web_warn() }, 'LOAD');
      const sources = files.map(({ name, bytes }) => ({ path: arena.text(name), data: arena.copy(bytes), size: bytes.length }));
      return check(c.qs_model_load_packed(writeArray(arena, 'qs_source', sources), sources.length, opts, err));
    });
    return new Model(model, [...warnings]);
  }

  /** A mesh's interleaved vertices and its indices, ready to upload. */
  buffers(mesh: Key, options: BufferOptions = {}): MeshBuffers {
    const model = this.handle.address;
    return meshBuffers(model, c.qs_model_mesh(model, this.index.mesh.find(mesh)), options);
  }

  /** Frees it and its characters at once. Otherwise that waits for the garbage collector. */
  free(): void {
    this.handle.free();
  }
}

/** Loads a .qsk. Any further files give it more clips. */
export async function loadModel(sources: Source | readonly Source[], options: LoadOptions = {}): Promise<Model> {
  asOptions(options);
  const list: readonly Source[] = Array.isArray(sources) ? sources : [sources];
  const files = Promise.all(list.map(async source => ({ bytes: await bytesOf(source), name: nameOf(source) })));
  return Model.open((await Promise.all([files, init()]))[0], options);
}
