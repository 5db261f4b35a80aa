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
