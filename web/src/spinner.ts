// The spinner, with its options under the names of qrotsim's flags.
import { asOptions, refuse, refuseOption } from './error.js';
import type { Address } from './exports.js';
import { Handle, c, withArena } from './memory.js';
import { check, err, init } from './module.js';
import { constant, read, write, writeNumbers } from './structs.js';
import type { Quat, Vec3 } from './types.js';

/** Radians, or degrees as in "90deg". */
export type Angle = number | `${number}deg`;
export type Limits = readonly [least: Angle | 'none', most: Angle | 'none'];
export type Orientation = readonly [yaw: Angle, pitch: Angle] | Quat;
export type Viewport = readonly [width: number, height: number];

/** Each is the flag of qrotsim that has its name, with the same default: `--late-lift 0.1` is `lateLift: 0.1`. */
export interface SpinnerOptions {
  drag?: 'torque' | 'grip' | 'direct' | 'fling' | 'per-frame' | 'orbit' | 'trackball';
  /** A free spin decays as exp(-damping t). Give this or `halfLife`. */
  damping?: number;
  halfLife?: number;
  /** Of "grip", in 1/s. */
  grip?: number;
  /** Of "fling", in seconds: the last movement that sets the speed, and the longest rest before a lift. */
  window?: number;
  lateLift?: number;
  /** Sets yaw and pitch, and never rolls. It goes with "direct", or by default with "fling". */
  turntable?: boolean;
  /** Of a turntable, "orbit" or "trackball": three.js's rotateSpeed. */
  gain?: number;
  /** Of "orbit" or "trackball": three.js's damping factor. */
  ease?: number;
  yawLimits?: Limits;
  pitchLimits?: Limits;
  /** A turntable's yaw comes to rest on a multiple of this. */
  snap?: Angle;
  /** Of "trackball": how far from level the three.js camera starts. */
  tilt?: Angle;
  /** The rate at which "per-frame", "orbit" and "trackball" step, whatever the display's is. */
  fps?: number;
  body?: 'hollow-sphere' | 'solid-sphere' | 'box';
  mass?: number;
  bodyRadius?: number;
  box?: Vec3;
  inertia?: Vec3;
  /** The state at time 0. */
  orientation?: Orientation;
  omega?: Vec3;
  /** What a finger does once it leaves the ball. */
  outside?: 'rim' | 'release';
  /** The vertical field of view, in degrees; 0 is orthographic. */
  fov?: number;
  /** In pixels. By default the ball is centred, with a radius of 0.4 of the viewport's shorter side. */
  ballRadius?: number;
  ballCenter?: readonly [x: number, y: number];
  maxSpeed?: number;
  maxSteps?: number;
}

/** The world has x right, y up and z toward the viewer. */
export interface SpinState {
  time: number;
  /** Takes the body's axes to the world's. */
  orientation: Quat;
  /** The angular velocity, in rad/s. */
  omega: Vec3;
  touching: boolean;
  /** While touching, the point of the unit sphere under the finger. */
  touch: Vec3;
}

const BALL_SHARE = 0.4, WIDEST_FOV = 170, NO_LIMIT = 1e30;
const RIVALS = [['damping', 'halfLife'], ['inertia', 'body'], ['inertia', 'box'], ['inertia', 'mass'],
                ['inertia', 'bodyRadius'], ['box', 'bodyRadius']] as const;

function radians(angle: Angle): number {
  const value = typeof angle === 'string' && /\ddeg$/.test(angle) ? Number(angle.slice(0, -3)) * (Math.PI / 180) : angle;
  return typeof value === 'number' && !Number.isNaN(value) ? value
    : refuse(`${String(angle)} is no angle; give radians, as in 1.5, or degrees, as in "90deg"`);
}

function limitsOf(limits: Limits | undefined): number[] | undefined {
  return limits && Array.from(limits, (limit, i) => limit === 'none' ? (i ? NO_LIMIT : -NO_LIMIT) : radians(limit));
}

function quaternionOf(orientation: Orientation): Quat {
  if (orientation?.length !== 2) return orientation;
  const [yaw, pitch] = orientation.map(angle => radians(angle) / 2), { sin, cos } = Math;
  return [sin(pitch) * cos(yaw), cos(pitch) * sin(yaw), sin(pitch) * sin(yaw), cos(pitch) * cos(yaw)];
}

/** The four numbers of a qs_trackball. The tangent is rounded as qrotsim rounds it, so that every browser agrees. */
function ballOf({ ballCenter, ballRadius, fov = 0 }: SpinnerOptions, [width, height]: Viewport): number[] {
  if (!(fov >= 0 && fov <= WIDEST_FOV)) refuse(`fov must be from 0 to ${WIDEST_FOV} degrees`);
  if (ballCenter && ballCenter.length !== 2) refuse('ballCenter must be 2 numbers');
  return [...ballCenter ?? [width / 2, height / 2], ballRadius ?? BALL_SHARE * Math.min(width, height),
          fov > 1e-6 ? height / 2 / Math.fround(Math.tan(fov * Math.PI / 360)) : 0];
}

/** The fields of a qs_spinner_opts. */
function fieldsOf(options: SpinnerOptions, viewport: Viewport): object {
  for (const [a, b] of RIVALS)
    if (options[a] !== undefined && options[b] !== undefined) refuse(`give ${a} or ${b}, not both`);
  const { drag, body, outside, turntable, damping, halfLife, window, lateLift, fps, bodyRadius, yawLimits, pitchLimits,
          snap, tilt, orientation, omega, fov, ballRadius, ballCenter, ...sameNames } = options;
  if (options.box && body && body !== 'box') refuse(`box does not go with the body ${body}`);
  const model = drag ?? (turntable ? 'fling' : undefined), shape = options.inertia ? 'moments' : options.box ? 'box' : body;
  const translated = {
    viewport, ball: ballOf(options, viewport),
    drag: model && constant('DRAG', model), body: shape && constant('BODY', shape),
    outside: outside && constant('OUTSIDE', outside), turntable: turntable ? 1 : 0,
    damping: halfLife === undefined ? damping : Math.LN2 / halfLife,
    flingWindow: window, flingLateLift: lateLift, frameRate: fps, radius: bodyRadius,
    yawLimits: limitsOf(yawLimits), pitchLimits: limitsOf(pitchLimits),
    snap: snap && radians(snap), tilt: tilt && radians(tilt),
  };
  // C's own name for one of these, such as frameRate, would otherwise be ignored without a word.
  for (const name in sameNames) if (name in translated) refuseOption(name);
  return { ...sameNames, ...translated };
}

/**
 * A body that a finger spins. Times are seconds, and positions are pixels with y down. Its state depends on the events
 * alone, and never on when it is asked for.
 */
export class Spinner {
  private readonly handle: Handle;

  /** Use createSpinner or attachSpinner. */
  private constructor(private readonly options: SpinnerOptions, viewport: Viewport) {
    const spinner: Address = withArena(arena =>
      check(c.qs_spinner_create(write(arena, 'qs_spinner_opts', fieldsOf(options, viewport)), err)));
    this.handle = new Handle(this, 'spinner', spinner, c.qs_spinner_free);
    this.reset(0, options.orientation, options.omega);
  }

  /** @internal */
  static open(options: SpinnerOptions, viewport: Viewport): Spinner {
    return new Spinner({ ...asOptions(options) }, viewport);
  }

  /** Forgets all events, and starts again from this state. */
  reset(time: number, orientation: Orientation = [0, 0, 0, 1], omega: Vec3 = [0, 0, 0]): void {
    withArena(arena => check(c.qs_spinner_reset(this.handle.address, time,
      writeNumbers(arena, 'orientation', 'd', 4, quaternionOf(orientation)), writeNumbers(arena, 'omega', 'd', 3, omega), err)));
  }

  /** Fits the ball to a new viewport, without turning it. */
  resize(width: number, height: number): void {
    const spinner = this.handle.address, ball = ballOf(this.options, [width, height]);
    check(c.qs_spinner_resize(spinner, width, height, err));
    withArena(arena => check(c.qs_spinner_place(spinner, writeNumbers(arena, 'the ball', 'd', 4, ball), err)));
  }

  press(time: number, x: number, y: number): void {
    check(c.qs_spinner_press(this.handle.address, time, x, y, err));
  }

  move(time: number, x: number, y: number): void {
    check(c.qs_spinner_move(this.handle.address, time, x, y, err));
  }

  release(time: number, x: number, y: number): void {
    check(c.qs_spinner_release(this.handle.address, time, x, y, err));
  }

  state(time: number): SpinState {
    return read('qs_spin_state', check(c.qs_spinner_state(this.handle.address, time, err)));
  }

  /** Frees it at once. Otherwise that waits for the garbage collector. */
  free(): void {
    this.handle.free();
  }
}

/** A spinner that you send events to yourself, as in a worker or under Node. */
export async function createSpinner(given: SpinnerOptions & { viewport?: Viewport } = {}): Promise<Spinner> {
  const { viewport = [512, 512], ...options } = asOptions(given);
  if (viewport?.length !== 2) refuse('viewport must be 2 numbers');
  await init();
  return Spinner.open(options, viewport);
}
