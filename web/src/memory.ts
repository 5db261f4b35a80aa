// The module's memory. Growing it detaches every view, so no view of it is ever given to the user.
import { QskinError, refuse } from './error.js';
import type { Address, Exports } from './exports.js';

export let c: Exports;

export function setExports(exports: Exports): void {
  c = exports;
}

let bytes = new Uint8Array(), fields = new DataView(bytes.buffer);

export function byteView(): Uint8Array {
  if (bytes.length === 0) {
    bytes = new Uint8Array(c.memory.buffer);
    fields = new DataView(bytes.buffer);
  }
  return bytes;
}

export function fieldView(): DataView {
  byteView();
  return fields;
}

/** Addresses of 2 GB and more come out of WebAssembly as negative numbers. */
export function unsigned(address: Address): Address {
  return address >>> 0;
}

export function copyOut(address: Address, size: number): ArrayBuffer {
  return byteView().slice(unsigned(address), unsigned(address) + size).buffer;
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true }), encoder = new TextEncoder();

export function readText(address: Address): string {
  const all = byteView(), start = unsigned(address);
  return start ? decoder.decode(all.subarray(start, all.indexOf(0, start))) : '';
}

export function allocate(size: number): Address {
  const block = size < 2 ** 32 ? unsigned(c.malloc(size || 1)) : 0;
  if (!block) throw new QskinError('memory', `out of memory, asking for ${size} bytes`);
  return block;
}

/** Blocks that are freed together. */
export class Arena {
  private readonly blocks: Address[] = [];

  allocate(size: number): Address {
    const block = allocate(size);
    this.blocks.push(block);
    return block;
  }

  copy(data: Uint8Array): Address {
    const block = this.allocate(data.length);
    byteView().set(data, block);
    return block;
  }

  text(text: string): Address {
    return this.copy(encoder.encode(`${text}\0`));
  }

  release(): void {
    for (let block; (block = this.blocks.pop()); ) c.free(block);
  }
}

/** Runs `work` with memory for the arguments of a call. */
export function withArena<T>(work: (arena: Arena) => T): T {
  const arena = new Arena();
  try {
    return work(arena);
  } finally {
    arena.release();
  }
}

const collector = new FinalizationRegistry<Handle>(handle => handle.free());

/**
 * A C object. It is freed once, and after those that depend on it: by the user, or else when its `owner` is collected.
 * So `release` must not refer to the owner.
 */
export class Handle {
  private readonly dependents = new Set<Handle>();

  constructor(owner: object, private readonly what: string, private at: Address,
              private readonly release: (address: Address) => void, private readonly parent?: Handle) {
    parent?.dependents.add(this);
    collector.register(owner, this, this);
  }

  get address(): Address {
    return this.at || refuse(`this ${this.what} has been freed`);
  }

  free(): void {
    if (!this.at) return;
    for (const dependent of this.dependents) dependent.free();
    this.parent?.dependents.delete(this);
    collector.unregister(this);
    this.release(this.at);
    this.at = 0;
  }
}
