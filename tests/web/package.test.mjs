// The installed package under Node. check_package.py puts the models, and qskinplay's poses of them, beside this file.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Character, QskinError, createSpinner, init, loadModel } from 'qskin';

const file = name => new URL(name, import.meta.url);
const json = name => JSON.parse(readFileSync(file(name)));
const near = (got, want, tolerance = 1e-5) => {
  assert.equal(got.length, want.length);
  const worst = Array.from(got).reduce((most, value, i) => Math.max(most, Math.abs(value - want[i])), 0);
  assert.ok(worst <= tolerance, `${worst} apart`);
};
const error = (code, pattern) => thrown => {
  assert.ok(thrown instanceof QskinError, thrown.stack);
  assert.match(thrown.message, pattern);
  return thrown.code === code;
};
const positionsOf = name => json(name).meshes.flatMap(mesh => mesh.positions.flat());

await assert.rejects(init(file('absent.wasm')), /absent.wasm: cannot read it/);
const model = await loadModel(file('hero.qsk'));

test('a model lists what its file holds', () => {
  assert.deepEqual(model.clips.map(clip => clip.name).sort(), ['idle', 'run', 'walk', 'wave']);
  assert.deepEqual(model.joints.map(joint => joint.name), json('wave.json').joints.map(joint => joint.name));
  assert.deepEqual([model.morphs.map(morph => morph.name), model.up, model.stretched], [['blink'], 'y', false]);
  const { alphaMode, maps } = model.meshes[0].surface;
  assert.equal(alphaMode, 'opaque');
  assert.equal(String.fromCharCode(...model.images[maps.color.image].data.slice(1, 4)), 'PNG');
});

test('poses equal those of qskinplay', async () => {
  for (const options of [{}, { packedClips: true, fastSkin: true }]) {
    const hero = new Character(await loadModel(readFileSync(file('hero.qsk')), options));
    hero.poseAt('wave', 0.3);
    near(hero.skin().positions, positionsOf('wave.json'));
    json('wave.json').joints.forEach(joint => near(hero.joint(joint.name).translation, joint.translation));
    hero.play('walk', { loop: true });
    hero.update(0.2);
    hero.play('run', { loop: true, fade: 0.5, speed: 1.5 });
    hero.play('wave', { track: 1, mask: 'chest', weight: 0.7 });
    hero.update(0.25);
    near(hero.skin().positions, positionsOf('mixed.json'));
    near([hero.playing().time, hero.playing().clip], [0.375, model.clips.findIndex(clip => clip.name === 'run')]);
    assert.equal(hero.playing(2), null);
  }
});

test('the buffers and a palette give the skinned vertices', () => {
  const hero = new Character(model);
  hero.play('run');
  hero.advance(0.1);
  hero.setMorph('blink', 0.8);
  hero.pose();
  const rows = hero.palette('mat3x4', new Float32Array(5 + 12 * model.joints.length), 5).subarray(5), got = [];
  model.meshes.forEach((mesh, index) => {
    const { vertices, stride, attributes, indices, deltas, deltaSize } = model.buffers(index, { morphs: true });
    assert.equal(indices.length, 3 * mesh.triangleCount);
    const at = Object.fromEntries(attributes.map(({ name, offset }) => [name, offset]));
    for (let start = 0; start < vertices.length; start += stride) {
      const field = (Type, name, count) => [...new Type(vertices.buffer, start + at[name], count)];
      const p = [...field(Float32Array, 'position', 3), 1], [first, count] = field(Uint32Array, 'morphs', 2);
      for (let d = first * deltaSize / 4; d < (first + count) * deltaSize / 4; d += deltaSize / 4)
        for (let axis = 0; axis < 3; axis++) p[axis] += hero.morphWeights()[deltas[d + 3]] * deltas[d + axis];
      const weights = field(Uint16Array, 'weights', 4), joints = field(Uint8Array, 'joints', 4);
      for (let row = 0; row < 3; row++)
        got.push(joints.reduce((sum, joint, k) =>
          sum + weights[k] / 65535 * p.reduce((dot, value, i) => dot + value * rows[12 * joint + 4 * row + i], 0), 0));
    }
  });
  near(got, hero.skin().positions, 1e-4);
  const { min, max } = hero.bounds();
  assert.ok(got.every((value, i) => value >= min[i % 3] && value <= max[i % 3]) && !hero.mirrors());
  assert.notDeepEqual(model.buffers(0, { clockwise: true }).indices, model.buffers(0).indices);
  assert.ok(hero.palette('quat-packed') instanceof Uint32Array);
});

test('events, root motion and edits', () => {
  const hero = new Character(model), duration = model.clips.find(clip => clip.name === 'walk').duration;
  hero.setRoot({ joint: 'root' });
  hero.play('walk', { markers: [{ name: 'pas à pas', time: 0.25 }] });
  hero.queue('idle', { loop: true });
  hero.advance(duration + 0.01);
  assert.deepEqual(hero.events().map(({ kind, name }) => [kind, name]), [['key', 'pas à pas'], ['end', 'walk']]);
  near(hero.rootMotion().translation, [0, 0, 0.56], 1e-2);

  const name = part => model.joints.find(joint => joint.name.includes(part)).name, end = name('hand');
  const lower = model.joints.find(joint => joint.name === end).parent, upper = model.joints[lower].parent;
  const target = hero.getPosition(upper).map((value, axis) => value + [0, -0.05, 0.15][axis]), elbows = [];
  for (const x of [-5, 5]) {
    hero.reach({ upper, lower, end, target, pole: [x, 0, 0], keepEnd: true });
    near(hero.getPosition(end), target, 1e-4);
    elbows.push(hero.getPosition(lower)[0]);
  }
  assert.ok(elbows[0] < elbows[1] - 0.01);
  const before = hero.getLocal('head');
  hero.look({ joint: 'head', target: [9, 1, 0] });
  assert.ok(hero.getLocal('head').rotation[1] > before.rotation[1] + 0.3);
  hero.setLocal('head', { scale: 2 });
  hero.setPosition('head', [1, 2, 3]);
  hero.pose();
  near([...hero.joint('head').translation, hero.joint('head').scale], [1, 2, 3, 2], 1e-4);
});

test('a further file gives more clips', async () => {
  const arm = await loadModel([file('arm.qsk'), new Blob([readFileSync(file('bend.qsk'))])]);
  assert.deepEqual([arm.clips.map(clip => clip.name), arm.up, arm.meshes[0].surface], [['bend'], 'z', null]);
});

test('bad input throws the library\'s message', async () => {
  const bytes = readFileSync(file('hero.qsk')), damaged = Uint8Array.from(bytes);
  damaged[damaged.length >> 1] ^= 1;
  await assert.rejects(loadModel(file('wave.json')), error('unsupported', /wave\.json.*this is not a \.qsk file/));
  await assert.rejects(loadModel(new Uint8Array()), error('input', /the file is empty/));
  await assert.rejects(loadModel(damaged), error('input', /checksum|damaged/));
  await assert.rejects(loadModel(bytes.subarray(0, 999)), error('input', /cut short|ends/));
  await assert.rejects(loadModel(bytes, { maxJoints: 3 }), error('limit', /max_joints/));
  await assert.rejects(loadModel(file('absent.qsk')), error('read', /absent\.qsk: cannot read it/));
  await assert.rejects(loadModel(undefined), error('argument', /a source must be/));
  await assert.rejects(createSpinner({ damping: -1 }), error('argument', /the damping and the grip must be/));
  await assert.rejects(createSpinner({ drag: 'gripe' }), error('argument', /no drag "gripe"; give one of .*per-frame/));
  await assert.rejects(createSpinner({ damping: 1, halfLife: 1 }), error('argument', /not both/));
  await assert.rejects(createSpinner({ snap: '90' }), error('argument', /is no angle/));
  const hero = new Character(model);
  for (const [call, pattern] of [
    [() => hero.play('wlak'), /no clip "wlak"; the model has .*walk/], [() => hero.play(0, { lopo: true }), /no option "lopo"/],
    [() => hero.play(0, { fade: '1' }), /fade cannot be 1/], [() => hero.play(0, { track: 0.5 }), /whole number/],
    [() => hero.play(0, { weight: 2 }), /weight/], [() => hero.play(0, { jointWeights: [1] }), /must be \d+ numbers/],
    [() => hero.advance(), /second/], [() => hero.joint(99), /no joint 99/], [() => hero.palette('mat5'), /no technique/],
    [() => hero.palette('mat4', new Float32Array(8)), /needs a Float32Array/], [() => new Character({}), /needs a model/],
  ]) assert.throws(call, error('argument', pattern));
});

test('a slip in the options is refused, and never taken for a default', async () => {
  const hero = new Character(model);
  for (const [call, pattern] of [
    [() => hero.play(0, true), /named options, not true/], [() => hero.play(0, null), /named options/],
    [() => hero.stop(1), /named options, not 1/], [() => hero.stop({ fdae: 1 }), /no option "fdae"/],
    [() => hero.poseAt(0, 0, { lopo: true }), /no option "lopo"/], [() => hero.setRoot(0), /named options/],
    [() => hero.play(0, { loop: 'false' }), /loop must be true or false/],
    [() => hero.play(0, { markers: [{ time: 0 }] }), /a name and a time/], [() => hero.play(0, { markers: 5 }), /a list/],
    [() => hero.look({ joint: 'head' }), /give a target/], [() => hero.reach({ upper: 0, lower: 1, end: 2 }), /give a target/],
    [() => hero.setLocal(0, [0, 0, 0, 1]), /named options/], [() => hero.palette('quat', undefined, -999), /an offset/],
    [() => model.buffers(0, { vertices: 1024, vertexCapacity: 1e6 }), /no option "vertices"/],
    [() => loadModel(file('hero.qsk'), true), /named options/], [() => createSpinner('grip'), /not "grip"/],
    [() => createSpinner({ frameRate: 30 }), /no option "frameRate"/], [() => createSpinner({ viewport: 5 }), /2 numbers/],
    [() => createSpinner({ orientation: null }), /4 numbers/],
  ]) await assert.rejects(async () => call(), error('argument', pattern), String(call));
});

test('results outlive the growth of the memory, and nothing is used once it is freed', async () => {
  const own = await loadModel(file('hero.qsk')), hero = new Character(own);
  hero.poseAt('wave', 0.3);
  const palette = hero.palette(), { vertices } = own.buffers(0), copies = [[...palette], [...vertices]];
  await assert.rejects(loadModel(new Uint8Array(50e6)), error('unsupported', /not a \.qsk/));
  assert.deepEqual([[...palette], [...vertices]], copies);
  assert.deepEqual(hero.palette(), palette);
  own.free();
  hero.free();
  assert.throws(() => hero.update(1), error('argument', /this character has been freed/));
  assert.throws(() => own.buffers(0), error('argument', /this model has been freed/));
});

test('what is dropped without free is collected', async () => {
  const { c } = await import('./node_modules/qskin/memory.js'), bytes = readFileSync(file('hero.qsk'));
  const sizeBefore = c.memory.buffer.byteLength;
  // Together they would need several times the 50 MB that the test above has left free.
  for (let i = 0; i < 600; i++) {
    new Character(await loadModel(bytes)).play(0, { markers: [{ name: 'step', time: 0 }] });
    if (i % 10 === 0) await new Promise(resume => (globalThis.gc(), setTimeout(resume)));
  }
  assert.ok(c.memory.buffer.byteLength < sizeBefore + 20e6);
});
