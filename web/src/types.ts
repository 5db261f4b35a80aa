export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];

/** It takes a point p to translation + scale * rotation(p). */
export interface Transform {
  rotation: Quat;
  translation: Vec3;
  scale: number;
}

/** A clip, joint, morph or mesh, by its name or by its index in the model's list. */
export type Key = string | number;
