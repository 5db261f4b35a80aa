// qskin's runtime, as WebAssembly. docs/guides/web.md takes a character from its file to a page.
export type { Attribute, AttributeName, BufferOptions, FloatTechnique, IntegerTechnique, MeshBuffers } from './buffers.js';
export { Character } from './character.js';
export type { LookOptions, PlayOptions, PlayerEvent, ReachOptions, RootOptions } from './character.js';
export { type ErrorCode, QskinError } from './error.js';
export { Model, loadModel } from './model.js';
export type { Clip, Image, Joint, LoadOptions, MapName, Material, Mesh, Morph, TextureMap, Wrap } from './model.js';
export { type Source, init } from './module.js';
export { type AttachedSpinner, attachSpinner } from './pointer.js';
export { Spinner, createSpinner } from './spinner.js';
export type { Angle, Limits, Orientation, SpinState, SpinnerOptions, Viewport } from './spinner.js';
export type { Key, Quat, Transform, Vec3 } from './types.js';
