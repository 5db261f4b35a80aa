export type ErrorCode = 'argument' | 'read' | 'input' | 'unsupported' | 'limit' | 'memory';

/** What every call throws. Its message is the C library's, with the file and the cause. */
export class QskinError extends Error {
  override name = 'QskinError';

  constructor(readonly code: ErrorCode, message: string) {
    super(message);
  }
}

export function refuse(message: string): never {
  throw new QskinError('argument', message);
}

/** WebAssembly would take anything else for 0, which is also a valid index. */
export function wholeNumber(what: string, value: number): number {
  return (value | 0) === value && value >= 0 ? value : refuse(`${what} must be a whole number from 0, not ${String(value)}`);
}

/** Refuses anything but an object, as in `stop(1)`. If `names` are given, it may have no others. */
export function asOptions<T>(value: T, ...names: string[]): T {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    refuse(`give an object with named options, not ${typeof value === 'string' ? `"${value}"` : String(value)}`);
  for (const name in value) if (names.length && !names.includes(name)) refuseOption(name);
  return value;
}

export function refuseOption(name: string): never {
  return refuse(`there is no option "${name}"`);
}
