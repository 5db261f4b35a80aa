// Runs in the example's page. It attaches further spinners to the canvas, records the drag that they all see, and asks
// each for its state at every frame of qrotsim's log, as soon as the events after that frame have come.
import { attachSpinner } from 'qskin';
import { shaders } from 'qskin/shaders';
import { draw, hero, spinner } from './main.js';

const canvas = document.querySelector('canvas'), FRAME_MS = 1000 / 60;
const watched = [{ spinner, slack: 0 }], events = [];
export const logs = [[]];

function logUntil(timestamp) {
  watched.forEach(({ spinner, slack }, i) => {
    for (let time; (time = events[0].timeStamp + logs[i].length * FRAME_MS) < timestamp - slack; )
      logs[i].push(spinner.state(time).orientation);
  });
}

export async function watch(options) {
  for (const each of options) {
    // A frame of three.js's controls also takes the events of the next 0.1 ms.
    watched.push({ spinner: await attachSpinner(canvas, each), slack: /orbit|trackball/.test(each.drag) ? 0.15 : 0 });
    logs.push([]);
  }
  for (const phase of ['down', 'move', 'up']) {
    canvas.addEventListener(`pointer${phase}`, event => {
      if (phase === 'move' && !event.buttons) return;
      events.push({ phase, timeStamp: event.timeStamp, x: event.offsetX, y: event.offsetY });
      logUntil(event.timeStamp);
    });
  }
}

export function finish(seconds) {
  logUntil(events[0].timeStamp + 1000 * seconds);
  return ['time,phase,x,y', ...events.map(e => [(e.timeStamp - events[0].timeStamp) / 1000, e.phase, e.x, e.y])].join('\n');
}

/** The character at a time of a clip, as a PNG's URL. */
export function picture(clip, time, orientation = spinner.state(events.at(-1).timeStamp + 1e4).orientation) {
  hero.poseAt(clip, time);
  draw(orientation);
  return canvas.toDataURL();
}

/** The first frame of a clip from the front, with a morph at this weight. */
export function morphed(weight) {
  hero.play('idle');
  hero.setMorph('blink', weight);
  hero.pose();
  draw([0, 0, 0, 1]);
  return canvas.toDataURL();
}

/** The techniques whose shaders WebGL2 refuses. */
export function refused(techniques) {
  const gl = canvas.getContext('webgl2');
  return techniques.filter(name => {
    const shader = gl.createShader(gl.VERTEX_SHADER);
    gl.shaderSource(shader, `#version 300 es\n#define QS_EXACT_FORM 0\n${shaders[name]}\n${shaders.attributes}
      void main() { vec3 position, normal; qs_skinned(position, normal); gl_Position = vec4(position + normal, 1.0); }`);
    gl.compileShader(shader);
    return !hero.palette(name).length || !gl.getShaderParameter(shader, gl.COMPILE_STATUS);
  });
}
