// Loading the WebAssembly module, and turning its errors into exceptions.
import { type ErrorCode, QskinError } from './error.js';
import type { Address, Exports } from './exports.js';
import { allocate, c, readText, setExports, withArena } from './memory.js';
import { constantName, read, readLayout, sizeOf } from './structs.js';

/** A URL to fetch, or the bytes themselves. Under Node, a `file:` URL is read from the disk. */
export type Source = string | URL | Response | Blob | ArrayBuffer | ArrayBufferView;

/** The qs_error that every call is given. */
export let err: Address;
/** The warnings of the load in progress. */
export const warnings: string[] = [];

function describe(error: Address): string {
  const capacity = sizeOf('qs_error');
  return withArena(arena => readText(c.qs_error_format(error, arena.allocate(capacity), capacity)));
}

/** Passes on what a C function returned, or throws its error if that was false or NULL. */
export function check(result: number): number {
  if (result) return result;
  throw new QskinError(constantName<ErrorCode>('ERR', read<{ code: number }>('qs_error', err).code), describe(err));
}

/** How errors name a source. A URL's query is left out, since it may hold a secret. */
export function nameOf(source: Source): string {
  const name = typeof source === 'string' || source instanceof URL ? String(source)
    : source instanceof Response ? source.url : (source as Partial<File> | null)?.name;
  return name && !name.startsWith('data:') ? name.replace(/[?#].*/, '') : '(memory)';
}

async function fetchBytes(source: string | URL | Response | Blob): Promise<Uint8Array> {
  if (String(source).startsWith('file:') && typeof document === 'undefined') {
    // The name is a variable so that bundlers leave Node's module alone.
    const fileSystem = 'node:fs/promises';
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ fileSystem)).readFile(new URL(String(source)));
  }
  const found = typeof source === 'string' || source instanceof URL ? await fetch(source) : source;
  if (found instanceof Response && !found.ok) throw new Error(`the server answers ${found.status}`);
  return new Uint8Array(await found.arrayBuffer());
}

export async function bytesOf(source: Source): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (typeof source !== 'string' && !(source instanceof URL || source instanceof Response || source instanceof Blob))
    throw new QskinError('argument', 'a source must be a URL, a Response, a Blob or bytes');
  try {
    return await fetchBytes(source);
  } catch (cause) {
    throw new QskinError('read', `${nameOf(source)}: cannot read it: ${(cause as Error).message}`);
  }
}

async function instantiate(source: Source): Promise<void> {
  // The C library can open files, which the wrapper never asks of it. WASI calls that "a bad file descriptor".
  const NO_FILES = 8, wasi = new Proxy({}, { get: () => () => NO_FILES });
  const qskin = { warn: (_user: Address, warning: Address) => warnings.push(describe(warning)) };
  const { instance } = await WebAssembly.instantiate(await bytesOf(source), { wasi_snapshot_preview1: wasi, qskin });
  setExports(instance.exports as unknown as Exports);
  c._initialize();
  readLayout();
  err = allocate(sizeOf('qs_error'));
}

let loading: Promise<void> | undefined;

/** Loads the WebAssembly. The other functions do so themselves; call this first if `qskin.wasm` is served elsewhere. */
export function init(wasm?: Source): Promise<void> {
  loading ??= instantiate(wasm ?? new URL('./qskin.wasm', import.meta.url)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}
