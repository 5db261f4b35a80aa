// Times a crowd through the npm package and through three.js, from the clips to each character's matrices.
// Usage: node crowd.mjs MODEL.glb MODEL.qsk
import { readFileSync } from 'node:fs';
import { Character, loadModel } from 'qskin';
import { AnimationMixer, REVISION, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

const STEP = 1 / 60, ROUNDS = 15, POSES_IN_A_ROUND = 3000;
const [glb, qsk] = process.argv.slice(2).map(path => readFileSync(path));
const model = await loadModel(qsk, { stretch: true });
// Node cannot decode images, and the race needs none.
const noImages = () => ({ name: 'no-images', loadTexture: async () => null });
const gltf = await new GLTFLoader().register(noImages).parseAsync(new Uint8Array(glb).buffer, '');

/**
 * A character that loops the first clip or, if `mixed`, an even mix of the first two.
 * @param {number} start
 * @param {boolean} mixed
 */
function ourCharacter(start, mixed) {
  const character = new Character(model), matrices = character.palette('mat4');
  character.play(0, { loop: true, start });
  if (mixed) character.play(1, { loop: true, start, track: 1, weight: 0.5 });
  return { character, matrices };
}

/**
 * @param {number} start
 * @param {boolean} mixed
 */
function theirCharacter(start, mixed) {
  const root = clone(gltf.scene), mixer = new AnimationMixer(root), skeletons = new Map();
  for (const clip of gltf.animations.slice(0, mixed ? 2 : 1))
    mixer.clipAction(clip).setEffectiveWeight(mixed ? 0.5 : 1).play().time = start;
  // Cloning gives each mesh a skeleton of its own. Those with the same bones are updated once, as a tuned page would.
  root.traverse(node => node.skeleton && skeletons.set(node.skeleton.bones.map(bone => bone.id).join(), node.skeleton));
  return { root, mixer, skeletons: [...skeletons.values()] };
}

/**
 * Fails unless both have every joint that they name alike in the same place.
 * @param {Character} character
 * @param {import('three').Object3D} root
 */
function checkAgreement(character, root) {
  const distances = model.joints.flatMap(({ name }, index) => {
    const node = root.getObjectByName(name);
    return node ? [node.getWorldPosition(new Vector3()).distanceTo(new Vector3(...character.joint(index).translation))] : [];
  });
  if (!(distances.length > 1 && Math.max(...distances) < 1e-3 * model.diagonal))
    throw new Error(`the joints are ${Math.max(...distances) / model.diagonal} of the diagonal apart`);
}

/**
 * @param {number} count
 * @param {boolean} mixed
 */
function race(count, mixed) {
  const starts = Array.from({ length: count }, (_, i) => model.clips[0].duration * i / count / 4);
  const ours = starts.map(start => ourCharacter(start, mixed));
  const [theirs, mixers] = [0, 1].map(() => starts.map(start => theirCharacter(start, mixed)));
  const frames = [
    () => ours.forEach(({ character, matrices }) => (character.update(STEP), character.palette('mat4', matrices))),
    () => theirs.forEach(({ root, mixer, skeletons }) => {
      mixer.update(STEP);
      root.updateMatrixWorld();
      for (const skeleton of skeletons) skeleton.update();
    }),
    () => mixers.forEach(({ mixer }) => mixer.update(STEP)),
  ];
  frames.forEach(frame => frame());
  checkAgreement(ours[count - 1].character, theirs[count - 1].root);
  const repeats = Math.ceil(POSES_IN_A_ROUND / count);
  const rounds = Array.from({ length: ROUNDS }, () => frames.map(frame => {
    const start = performance.now();
    for (let i = 0; i < repeats; i++) frame();
    return (performance.now() - start) * 1000 / repeats / count;
  }));
  const [us, whole, mixer] = frames.map((_, i) => rounds.map(round => round[i]).sort((a, b) => a - b)[ROUNDS >> 1]);
  console.log(`| ${count} | ${mixed ? 'two mixed' : 'one'} | ${us.toFixed(2)} | ${whole.toFixed(2)} | ` +
    `${(whole / us).toFixed(1)} | ${(mixer / us).toFixed(1)} |`);
  ours.forEach(({ character }) => character.free());
}

console.log(`${model.joints.length} joints; three.js r${REVISION}; Node ${process.version}; median microseconds a character`);
console.log('| Characters | Clips | qskin | three.js | Speed | Speed over the mixer alone |\n| ---: | --- | ---: | ---: | ---: | ---: |');
for (const count of [10, 1000]) for (const mixed of model.clips.length > 1 ? [false, true] : [false]) race(count, mixed);
