// Reads and writes C structs as plain objects, by the table that web/layout.c compiles into the module.
import { refuse, refuseOption } from './error.js';
import type { Address } from './exports.js';
import { Arena, byteView, c, fieldView, readText, unsigned } from './memory.js';

interface Element {
  size: number;
  get(view: DataView, at: Address): number | string | boolean;
  set(view: DataView, at: Address, value: number): void;
  /** Whether a number can be stored without being changed into another. */
  holds(value: number): boolean;
}

const always = (): boolean => true;
const ADDRESS: Element = {
  size: 4, get: (v, at) => v.getUint32(at, true), set: (v, at, n) => v.setUint32(at, n, true), holds: n => n >>> 0 === n,
};
const ELEMENTS: Record<string, Element> = {
  f: { size: 4, get: (v, at) => v.getFloat32(at, true), set: (v, at, n) => v.setFloat32(at, n, true), holds: always },
  d: { size: 8, get: (v, at) => v.getFloat64(at, true), set: (v, at, n) => v.setFloat64(at, n, true), holds: always },
  i: { size: 4, get: (v, at) => v.getInt32(at, true), set: (v, at, n) => v.setInt32(at, n, true), holds: n => (n | 0) === n },
  u: ADDRESS,
  s: { ...ADDRESS, get: (v, at) => readText(v.getUint32(at, true)) },
  b: { size: 1, get: (v, at) => v.getUint8(at) !== 0, set: (v, at, n) => v.setUint8(at, n), holds: n => n === 0 || n === 1 },
  l: {
    size: 8, get: (v, at) => Number(v.getBigUint64(at, true)), set: (v, at, n) => v.setBigUint64(at, BigInt(n), true),
    holds: n => Number.isSafeInteger(n) && n >= 0,
  },
};

interface Field {
  element: Element;
  offset: number;
  count: number;
}

interface Struct {
  size: number;
  defaults: Address;
  fields: Map<string, Field>;
}

const structs = new Map<string, Struct>();
/** By the first word of a constant's name, and then by the rest: QS_DRAG_PER_FRAME is DRAG's "perFrame". */
const constants = new Map<string, Map<string, number>>();

function camelCase(name: string): string {
  return name.toLowerCase().replace(/[_-](.)/g, (_, letter: string) => letter.toUpperCase());
}

export function readLayout(): void {
  const ROW_WORDS = 6, words = new Int32Array(c.memory.buffer);
  for (let row = c.web_layout() / 4; words[row + 1]; row += ROW_WORDS) {
    const [ownerAt, nameAt, kind, value, size, defaults] = words.subarray(row, row + ROW_WORDS);
    const owner = readText(ownerAt), name = readText(nameAt);
    if (!owner) {
      const family = name.split('_')[0], members = constants.get(family) ?? new Map<string, number>();
      constants.set(family, members.set(camelCase(name.slice(family.length + 1)), value));
    } else if (!name) {
      structs.set(owner, { size, defaults, fields: new Map() });
    } else {
      const element = ELEMENTS[String.fromCharCode(kind)];
      structs.get(owner)!.fields.set(camelCase(name), { element, offset: value, count: size / element.size });
    }
  }
}

export function sizeOf(type: string): number {
  return structs.get(type)!.size;
}

export function constantsOf(family: string): ReadonlyMap<string, number> {
  return constants.get(family)!;
}

/** The value of one of a family's constants, named as in "per-frame". */
export function constant(family: string, name: string): number {
  const members = constantsOf(family);
  return members.get(camelCase(String(name))) ?? refuse(`there is no ${family.toLowerCase()} "${name}"; give one of ` +
    [...members.keys()].map(known => known.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`)).join(', '));
}

export function constantName<T extends string>(family: string, value: number): T {
  for (const [name, known] of constantsOf(family)) if (known === value) return name as T;
  return String(value) as T;
}

/** Copies the fields that the table lists, under camelCase names. */
export function read<T>(type: string, address: Address): T {
  const view = fieldView(), result: Record<string, unknown> = {};
  for (const [name, { element, offset, count }] of structs.get(type)!.fields) {
    const at = unsigned(address) + offset, values = [];
    for (let i = 0; i < count; i++) values.push(element.get(view, at + i * element.size));
    result[name] = count === 1 ? values[0] : values;
  }
  return result as T;
}

/** Reads what `at` gives for 0, 1, 2 and so on, until that is NULL. */
export function readAll<T>(type: string, at: (index: number) => Address): T[] {
  const items: T[] = [];
  for (let address; (address = at(items.length)); ) items.push(read<T>(type, address));
  return items;
}

function writeField(name: string, { element, offset, count }: Field, address: Address, value: unknown): void {
  const values = (count === 1 ? [value] : value) as ArrayLike<unknown> | null, view = fieldView();
  if (values?.length !== count) refuse(`${name} must be ${count} numbers`);
  for (let i = 0; i < count; i++) {
    const number = values[i];
    if (typeof number !== 'number' || !element.holds(number)) refuse(`${name} cannot be ${String(value)}`);
    element.set(view, address + offset + i * element.size, number);
  }
}

/** A C array of floats ("f") or doubles ("d"). */
export function writeNumbers(arena: Arena, name: string, kind: 'f' | 'd', count: number, values: ArrayLike<number>): Address {
  const element = ELEMENTS[kind], address = arena.allocate(count * element.size);
  writeField(name, { element, offset: 0, count }, address, count === 1 ? values[0] : values);
  return address;
}

/** Lays `values` over the struct's defaults. A name that is no field sets the flag of that name in `flagFamily`. */
export function writeAt(address: Address, type: string, values: object, flagFamily = ''): Address {
  const { size, defaults, fields } = structs.get(type)!;
  if (defaults) byteView().copyWithin(address, defaults, defaults + size);
  else byteView().fill(0, address, address + size);
  let flags = 0;
  for (const name in values) {
    const value = (values as Record<string, unknown>)[name], field = fields.get(name);
    if (field) {
      if (value !== undefined) writeField(name, field, address, value);
    } else {
      const flag = constants.get(flagFamily)?.get(name) ?? refuseOption(name);
      if (value !== undefined && typeof value !== 'boolean') refuse(`${name} must be true or false`);
      flags |= value ? flag : 0;
    }
  }
  if (flags) {
    const at = address + fields.get('flags')!.offset;
    fieldView().setUint32(at, fieldView().getUint32(at, true) | flags, true);
  }
  return address;
}

export function write(arena: Arena, type: string, values: object, flagFamily = ''): Address {
  return writeAt(arena.allocate(sizeOf(type)), type, values, flagFamily);
}

export function writeArray(arena: Arena, type: string, items: readonly object[]): Address {
  const size = sizeOf(type), address = arena.allocate(size * items.length);
  items.forEach((item, i) => writeAt(address + i * size, type, item));
  return address;
}
