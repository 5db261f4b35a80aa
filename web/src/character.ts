// One animated character: the C library's instance and its player.
import { type FloatTechnique, type IntegerTechnique, findTechnique } from './buffers.js';
import { asOptions, refuse, wholeNumber } from './error.js';
import type { Address, Exports } from './exports.js';
import { Arena, Handle, allocate, c, copyOut, fieldView, unsigned, withArena } from './memory.js';
import { Model } from './model.js';
import { check, err } from './module.js';
import { constant, constantName, read, readAll, sizeOf, write, writeArray, writeNumbers } from './structs.js';
import type { Key, Transform, Vec3 } from './types.js';

export interface PlayOptions {
  /** Higher tracks lie over lower ones. The default is 0. */
  track?: number;
  loop?: boolean;
  /** Adds the clip's change since its first frame to the pose below. */
  additive?: boolean;
  /** Loops in step with the character's other such clips. */
  sync?: boolean;
  /** Moves only what the clip has keys for, and leaves the rest to the lower tracks. */
  keyedOnly?: boolean;
  /** The seconds in which it takes over its track. */
  fade?: number;
  speed?: number;
  /** The clip's time when it begins. */
  start?: number;
  weight?: number;
  /** It moves only this joint and those under it. */
  mask?: Key;
  /** One for each joint, from 0 to 1. */
  jointWeights?: ArrayLike<number>;
  /** Moments of the clip that `events` is to report, in order of time. */
  markers?: readonly { name: string, time: number }[];
}

export interface PlayerEvent {
  /** A marker, or the end of a clip or of one of its loops. */
  kind: 'key' | 'end';
  track: number;
  clip: number;
  /** The marker's name, or else the clip's. */
  name: string;
  /** Seconds before the end of the advance. */
  ago: number;
  /** How much of the clip showed then, from 0 to 1. */
  weight: number;
}

export interface RootOptions {
  joint: Key;
  up?: Vec3;
  keepTurn?: boolean;
  takeRise?: boolean;
}

/** Two-bone IK, in model space. */
export interface ReachOptions {
  upper: Key;
  lower: Key;
  end: Key;
  target: Vec3;
  /** A point to bend toward. */
  pole?: Vec3;
  weight?: number;
  /** The end joint keeps its orientation, as a planted foot does. */
  keepEnd?: boolean;
}

/** A look-at, in model space. */
export interface LookOptions {
  joint: Key;
  target: Vec3;
  weight?: number;
  maxYaw?: number;
  maxPitch?: number;
  /** The way that the joint looks in the rest pose. */
  forward?: Vec3;
  up?: Vec3;
}

/** Room in the module's memory for a palette on its way out, with views that are made once and not in every frame. */
class PaletteRoom {
  address: Address = 0;
  private capacity = 0;
  private floats = new Float32Array();
  private integers = new Uint32Array();

  reserve(size: number): void {
    if (size <= this.capacity) return;
    const larger = allocate(size);
    c.free(this.address);
    this.address = larger;
    this.capacity = size;
  }

  view(length: number, integer: boolean): Float32Array | Uint32Array {
    if (this.floats.length !== length || this.floats.byteOffset !== this.address) {
      this.floats = new Float32Array(c.memory.buffer, this.address, length);
      this.integers = new Uint32Array(c.memory.buffer, this.address, length);
    }
    return integer ? this.integers : this.floats;
  }
}

const room = new PaletteRoom();

/** A function of its own, so that what it returns does not keep the character from being collected. */
function playerReleaser(markers: Arena): (player: Address) => void {
  return player => {
    c.qs_player_free(player);
    markers.release();
  };
}

function requireTarget(options: { target: Vec3 }): void {
  if (asOptions(options).target === undefined) refuse('give a target, as 3 numbers');
}

/** Mixes a model's clips on tracks. In each frame: `advance`, then any edits, then `pose`, then `palette`. */
export class Character {
  /** Set this if the shader has QS_MIRRORS defined, which "quat-fold" needs for a pose with a negative scale. */
  shaderMirrors = false;
  private readonly instance: Handle;
  private readonly player: Handle;
  /** The player keeps the address of a list of markers, so each different list is stored once and for good. */
  private readonly markers = new Arena();
  private readonly markerLists = new Map<string, Address>();

  constructor(readonly model: Model) {
    if (!(model instanceof Model)) refuse('a character needs a model; loadModel gives one when it is awaited');
    const instance = check(c.qs_instance_create(model.handle.address, err));
    this.instance = new Handle(this, 'character', instance, c.qs_instance_free, model.handle);
    const player = check(c.qs_player_create(instance, err));
    this.player = new Handle(this, 'character', player, playerReleaser(this.markers), this.instance);
  }

  /** Frees it at once. Otherwise that waits for the garbage collector. */
  free(): void {
    this.instance.free();
  }

  /** Starts a clip now, fading in over whatever its track shows. */
  play(clip: Key, options: PlayOptions = {}): void {
    this.start(c.qs_player_play, clip, options);
  }

  /** The same, but timed to finish fading in as the clip before it on the track ends, or next ends a loop. */
  queue(clip: Key, options: PlayOptions = {}): void {
    this.start(c.qs_player_queue, clip, options);
  }

  stop(options: { track?: number, fade?: number } = {}): void {
    const { track = 0, fade = 0 } = asOptions(options, 'track', 'fade');
    check(c.qs_player_stop(this.player.address, wholeNumber('a track', track), fade, err));
  }

  setWeight(weight: number, track = 0): void {
    check(c.qs_player_set_weight(this.player.address, wholeNumber('a track', track), weight, err));
  }

  setSpeed(speed: number, track = 0): void {
    check(c.qs_player_set_speed(this.player.address, wholeNumber('a track', track), speed, err));
  }

  /** The clip that began last on a track, and the time within it. */
  playing(track = 0): { clip: number, time: number } | null {
    return withArena(arena => {
      const time = arena.allocate(Float64Array.BYTES_PER_ELEMENT);
      const clip = c.qs_player_clip(this.player.address, wholeNumber('a track', track), time);
      return clip < 0 ? null : { clip, time: fieldView().getFloat64(time, true) };
    });
  }

  /** Moves the clocks on, and forgets the edits. */
  advance(seconds: number): void {
    check(c.qs_player_advance(this.player.address, seconds, err));
  }

  /** Takes the events that the last advance passed, in order of time. */
  events(): PlayerEvent[] {
    const player = this.player.address;
    return readAll<Omit<PlayerEvent, 'kind'> & { kind: number }>('qs_player_event', () => c.qs_player_next_event(player))
      .map(event => ({ ...event, kind: constantName('EVENT', event.kind) }));
  }

  /** From now on takes a joint's travel over the ground out of the pose; null stops that. */
  setRoot(root: RootOptions | null): void {
    withArena(arena => {
      const opts = root === null ? 0
        : write(arena, 'qs_root_opts', { ...asOptions(root), joint: this.jointIndex(root.joint) }, 'ROOT');
      check(c.qs_player_set_root(this.player.address, opts, err));
    });
  }

  /** What the last advance took out, in model space. */
  rootMotion(): Transform {
    return this.readBack('qs_transform', result => c.qs_player_root_motion(result, this.player.address));
  }

  /** A joint relative to its parent, with the edits so far. */
  getLocal(joint: Key): Transform {
    return this.readBack('qs_transform', local => check(c.qs_player_get_local(this.player.address, this.jointIndex(joint), local, 0, err)));
  }

  /** Replaces the given parts of it. Like every edit, this lasts until the next advance. */
  setLocal(joint: Key, parts: Partial<Transform>): void {
    withArena(arena => {
      const local = write(arena, 'qs_transform', { ...this.getLocal(joint), ...asOptions(parts) });
      check(c.qs_player_set_local(this.player.address, this.jointIndex(joint), local, 0, err));
    });
  }

  /** Where a joint is in model space, with the edits so far. */
  getPosition(joint: Key): Vec3 {
    const { x, y, z } = this.readBack<Record<'x' | 'y' | 'z', number>>('qs_vec3',
      position => check(c.qs_player_get_position(this.player.address, this.jointIndex(joint), position, err)));
    return [x, y, z];
  }

  setPosition(joint: Key, position: Vec3): void {
    withArena(arena => check(c.qs_player_set_position(
      this.player.address, this.jointIndex(joint), writeNumbers(arena, 'a position', 'f', 3, position), err)));
  }

  setMorph(morph: Key, weight: number): void {
    check(c.qs_player_set_morph(this.player.address, this.model.index.morph.find(morph), weight, err));
  }

  /** Turns `upper` and `lower` to bring `end` as near to the target as it can go. */
  reach(reach: ReachOptions): void {
    requireTarget(reach);
    const joints = { upper: this.jointIndex(reach.upper), lower: this.jointIndex(reach.lower), end: this.jointIndex(reach.end) };
    const values = { ...reach, ...joints, flags: reach.pole ? constant('REACH', 'pole') : 0 };
    withArena(arena => check(c.qs_player_reach(this.player.address, write(arena, 'qs_reach_opts', values, 'REACH'), err)));
  }

  /** Turns a joint toward the target, without rolling it. */
  look(look: LookOptions): void {
    requireTarget(look);
    const values = { ...look, joint: this.jointIndex(look.joint) };
    withArena(arena => check(c.qs_player_look(this.player.address, write(arena, 'qs_look_opts', values), err)));
  }

  /** Mixes the tracks and the edits. The calls below then show the result. */
  pose(): void {
    check(c.qs_player_pose(this.player.address, 0, err));
  }

  /** `advance` and `pose`, for a frame with no edits. */
  update(seconds: number): void {
    this.advance(seconds);
    this.pose();
  }

  /** Shows one clip at a time of it, whatever the tracks hold. */
  poseAt(clip: Key, time: number, options: { loop?: boolean } = {}): void {
    const flags = asOptions(options, 'loop').loop ? constant('POSE', 'loop') : 0;
    check(c.qs_instance_pose(this.instance.address, this.model.index.clip.find(clip), time, flags, err));
  }

  /** The palette as a technique's shader reads it. It is written into `out` from `offset` on, or else into a new array. */
  palette(technique?: FloatTechnique, out?: Float32Array, offset?: number): Float32Array;
  palette(technique: IntegerTechnique, out?: Uint32Array, offset?: number): Uint32Array;
  palette(technique = 'quat', out?: Float32Array | Uint32Array, offset = 0): Float32Array | Uint32Array {
    const { address, jointBytes, integer } = findTechnique(technique), Palette = integer ? Uint32Array : Float32Array;
    const size = jointBytes * this.model.joints.length, length = size / Palette.BYTES_PER_ELEMENT;
    const end = wholeNumber('an offset', offset) + length;
    out ??= new Palette(end);
    if (!(out instanceof Palette) || end > out.length) refuse(`this palette needs a ${Palette.name} of ${end} numbers or more`);
    room.reserve(size);
    const flags = this.shaderMirrors ? constant('PALETTE', 'mirrors') : 0;
    check(c.qs_instance_write_palette(this.instance.address, address, flags, room.address, size, err));
    out.set(room.view(length, integer), offset);
    return out;
  }

  /** A joint in model space, as for a socket. */
  joint(joint: Key): Transform {
    const joints = unsigned(c.qs_instance_joints(this.instance.address));
    return read('qs_transform', joints + this.jointIndex(joint) * sizeOf('qs_transform'));
  }

  /** The weight of each of the model's morphs. */
  morphWeights(): Float32Array {
    const size = this.model.morphs.length * Float32Array.BYTES_PER_ELEMENT;
    return new Float32Array(copyOut(c.qs_instance_morphs(this.instance.address), size));
  }

  /** A box that holds every skinned vertex. */
  bounds(): { min: Vec3, max: Vec3 } {
    return this.readBack('qs_box', box => c.qs_instance_bounds(this.instance.address, box));
  }

  /** Whether the pose mirrors some joint, which turns its triangles inside out. */
  mirrors(): boolean {
    return c.qs_instance_mirrors(this.instance.address) !== 0;
  }

  /** Skins on the CPU, with every weight and morph: three numbers for each vertex, mesh after mesh. */
  skin(): { positions: Float32Array, normals: Float32Array } {
    return withArena(arena => {
      const size = this.model.vertexCount * sizeOf('qs_vec3'), positions = arena.allocate(size), normals = arena.allocate(size);
      check(c.qs_skin(this.instance.address, write(arena, 'qs_skin_job', { positions, normals }), err));
      return { positions: new Float32Array(copyOut(positions, size)), normals: new Float32Array(copyOut(normals, size)) };
    });
  }

  private jointIndex(joint: Key): number {
    return this.model.index.joint.find(joint);
  }

  private readBack<T>(type: string, fill: (address: Address) => unknown): T {
    return withArena(arena => {
      const address = arena.allocate(sizeOf(type));
      fill(address);
      return read<T>(type, address);
    });
  }

  private keepMarkers(markers: NonNullable<PlayOptions['markers']>): Address {
    if (!Array.isArray(markers) || markers.some(marker => typeof marker?.name !== 'string'))
      refuse('markers must be a list of objects with a name and a time');
    const key = JSON.stringify(markers);
    const list = this.markerLists.get(key) ??
      writeArray(this.markers, 'qs_marker', markers.map(({ name, time }) => ({ name: this.markers.text(name), time: time ?? NaN })));
    this.markerLists.set(key, list);
    return list;
  }

  private start(call: Exports['qs_player_play'], clip: Key, options: PlayOptions): void {
    const { track = 0, mask, jointWeights, markers, ...plain } = asOptions(options), player = this.player.address;
    withArena(arena => {
      const opts = write(arena, 'qs_play_opts', {
        ...plain,
        mask: mask === undefined ? undefined : this.jointIndex(mask),
        jointWeights: jointWeights && writeNumbers(arena, 'jointWeights', 'f', this.model.joints.length, jointWeights),
        markers: markers && this.keepMarkers(markers),
        markerCount: markers?.length,
      }, 'PLAY');
      check(call(player, wholeNumber('a track', track), this.model.index.clip.find(clip), opts, err));
    });
  }
}
