// Feeds an element's pointer events to a spinner, as qrotsim's page record.html records them.
import { refuse } from './error.js';
import { init } from './module.js';
import { type Orientation, type SpinState, Spinner, type SpinnerOptions, type Viewport } from './spinner.js';
import type { Vec3 } from './types.js';

/** A spinner that follows the first finger on an element, or the mouse's left button. */
export interface AttachedSpinner {
  /** The state at a time in milliseconds, such as requestAnimationFrame gives; by default, now. */
  state(timestamp?: number): SpinState;
  /** Puts the body in this state now. A finger that is down lets go. */
  reset(orientation?: Orientation, omega?: Vec3): void;
  /** Stops listening, gives the element its own touch-action back, and frees the spinner. */
  detach(): void;
}

/** An element that is not shown has no size yet. It is measured again at each press. */
function sizeOf(box: DOMRect): Viewport {
  return [box.width || 1, box.height || 1];
}

class Attachment implements AttachedSpinner {
  private readonly spinner: Spinner;
  private readonly listening = new AbortController();
  private readonly touchAction: string;
  /** The timestamp of the spinner's time 0. As in qrotsim that is the first press, unless the body spins before it. */
  private origin: number | null = null;
  /** The finger that is down, and where it was last. */
  private finger: { id: number, x: number, y: number } | null = null;

  constructor(private readonly element: HTMLElement, options: SpinnerOptions) {
    this.spinner = Spinner.open(options, sizeOf(element.getBoundingClientRect()));
    this.startClockFor(options.omega);
    // Otherwise the browser takes a finger's drag for scrolling.
    this.touchAction = element.style.touchAction;
    element.style.touchAction = 'none';
    const { signal } = this.listening;
    element.addEventListener('pointerdown', event => this.press(event), { signal });
    element.addEventListener('pointermove', event => this.move(event), { signal });
    for (const type of ['pointerup', 'pointercancel', 'lostpointercapture'] as const)
      element.addEventListener(type, event => this.release(event), { signal });
  }

  state(timestamp = performance.now()): SpinState {
    return this.spinner.state(this.secondsAt(timestamp));
  }

  reset(orientation?: Orientation, omega?: Vec3): void {
    this.spinner.reset(0, orientation, omega);
    this.startClockFor(omega);
    this.finger = null;
  }

  detach(): void {
    if (!this.listening.signal.aborted) this.element.style.touchAction = this.touchAction;
    this.listening.abort();
    this.spinner.free();
  }

  private startClockFor(omega: Vec3 | undefined): void {
    this.origin = omega?.some(rate => rate !== 0) ? performance.now() : null;
  }

  private secondsAt(timestamp: number): number {
    return this.origin === null ? 0 : (timestamp - this.origin) / 1000;
  }

  private placeOf(event: PointerEvent, box = this.element.getBoundingClientRect()): { x: number, y: number } {
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  private press(event: PointerEvent): void {
    if (this.finger || event.button !== 0 || !event.isPrimary) return;
    const box = this.element.getBoundingClientRect(), { x, y } = this.placeOf(event, box);
    this.origin ??= event.timeStamp;
    this.spinner.resize(...sizeOf(box));
    this.spinner.press(this.secondsAt(event.timeStamp), x, y);
    this.finger = { id: event.pointerId, x, y };
    // An event that a script made has no pointer to capture.
    if (event.isTrusted) this.element.setPointerCapture(event.pointerId);
  }

  private move(event: PointerEvent): void {
    const finger = this.finger;
    if (event.pointerId !== finger?.id) return;
    // While another button is held, the left one's release arrives as a move.
    if (event.buttons !== 0 && event.buttons % 2 === 0) return this.release(event);
    // A device may report several times between two frames.
    const reports = event.getCoalescedEvents?.() ?? [], box = this.element.getBoundingClientRect();
    for (const report of reports.length ? reports : [event]) {
      Object.assign(finger, this.placeOf(report, box));
      this.spinner.move(this.secondsAt(report.timeStamp), finger.x, finger.y);
    }
  }

  private release(event: PointerEvent): void {
    if (event.pointerId !== this.finger?.id) return;
    // A cancelled pointer has no position of its own.
    const { x, y } = event.type === 'pointerup' || event.type === 'pointermove' ? this.placeOf(event) : this.finger;
    this.finger = null;
    this.spinner.release(this.secondsAt(event.timeStamp), x, y);
  }
}

/** Lets a drag on an element spin a body. The element is qrotsim's viewport, and the options are its flags. */
export async function attachSpinner(element: HTMLElement, options: SpinnerOptions = {}): Promise<AttachedSpinner> {
  if (!element?.getBoundingClientRect) refuse('a spinner is attached to an element of the page');
  await init();
  return new Attachment(element, options);
}
