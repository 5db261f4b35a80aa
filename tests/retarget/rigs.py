"""One humanoid and one motion, written as glTF in the ways that real rigs differ.

The body is defined in a T-pose with every joint's axes along the model's. So whatever a rig's own axes and bind pose
are, `Rig.turns` recovers how far each part has turned from there, and that can be compared between any two rigs."""

import math
import random

from gltf.scenes import GltfTest, Scene, cross, dot, local_matrix, to_columns

STILL = [0, 0, 0, 1]
X, Y, Z = [1, 0, 0], [0, 1, 0], [0, 0, 1]
TRUNK = [("hips", None, (0, 0, 0)), ("spine", "hips", (0, .1, 0)), ("chest", "spine", (0, .2, 0)),
         ("neck", "chest", (0, .22, 0)), ("head", "neck", (0, .1, 0)), ("tail", "hips", (0, 0, -.1))]
SIDE = [("clavicle", "chest", (.03, .17, 0)), ("arm", "clavicle", (.14, 0, 0)), ("forearm", "arm", (.3, 0, 0)),
        ("hand", "forearm", (.26, 0, 0)), ("index1", "hand", (.09, 0, .03)), ("index2", "index1", (.04, 0, 0)),
        ("index3", "index2", (.03, 0, 0)), ("little1", "hand", (.09, 0, -.03)), ("little2", "little1", (.03, 0, 0)),
        ("little3", "little2", (.02, 0, 0)), ("thigh", "hips", (.1, -.05, 0)), ("shin", "thigh", (0, -.45, 0)),
        ("foot", "shin", (0, -.42, 0)), ("toe", "foot", (0, -.06, .14))]
ANKLE = 0.08
PARTS = "clavicle arm forearm hand index1 index2 index3 little1 little2 little3 thigh shin foot toe".split()


def naming(trunk, limbs, pattern, sides=("L", "R"), prefix=""):
    names = dict(zip(("hips", "spine", "chest", "neck", "head", "tail"), trunk.split(",")))
    for side, word in zip("LR", sides):
        names |= {side + part: pattern.format(side=word, part=name) for part, name in zip(PARTS, limbs.split(","))}
    return {part: prefix + name for part, name in names.items()}


MIXAMO = naming("Hips,Spine,Spine1,Neck,Head,Tail", "Shoulder,Arm,ForeArm,Hand,HandIndex1,HandIndex2,HandIndex3,HandPinky1,"
                "HandPinky2,HandPinky3,UpLeg,Leg,Foot,ToeBase", "{side}{part}", ("Left", "Right"), "mixamorig:")
UNREAL = naming("pelvis,spine_01,spine_02,neck_01,head,tail", "clavicle,upperarm,lowerarm,hand,index_01,index_02,index_03,"
                "pinky_01,pinky_02,pinky_03,thigh,calf,foot,ball", "{part}_{side}", "lr")
RIGIFY = naming("spine,spine.001,spine.003,spine.004,spine.006,tail", "shoulder,upper_arm,forearm,hand,f_index.01,f_index.02,"
                "f_index.03,f_pinky.01,f_pinky.02,f_pinky.03,thigh,shin,foot,toe", "{part}.{side}", prefix="DEF-")
BIPED = naming("Pelvis,Spine,Spine1,Neck,Head,Tail", "Clavicle,UpperArm,Forearm,Hand,Finger0x,Finger01x,Finger02x,Finger4,"
               "Finger41,Finger42,Thigh,Calf,Foot,Toe0", "{side} {part}", prefix="Bip01 ")
BIPED |= {f"{side}index{i + 1}": f"Bip01 {side} Finger{n}" for side in "LR" for i, n in enumerate((1, 11, 12))}
CAPTURE = naming("Hips,Chest,Chest2,Neck,Head,Tail", "collar,shoulder,elbow,wrist,index1,index2,index3,little1,little2,little3,"
                 "hip,knee,ankle,toe", "{side}{part}", "lr")
NUMBERED = {part: f"j{i}" for i, part in enumerate(MIXAMO)}


def about(axis, degrees):
    return [*(x * math.sin(math.radians(degrees) / 2) for x in axis), math.cos(math.radians(degrees) / 2)]


def times(*turns):
    (*u, w), *rest = turns
    if not rest:
        return [*u, w]
    *v, s = times(*rest)
    return [*(w * b + s * a + c for a, b, c in zip(u, v, cross(u, v))), w * s - dot(u, v)]


def inverse(q):
    return [-q[0], -q[1], -q[2], q[3]]


def rotate(q, v):
    return times(q, [*v, 0], inverse(q))[:3]


def degrees_between(a, b):
    return math.degrees(2 * math.acos(min(abs(dot(a, b)) / math.sqrt(dot(a, a) * dot(b, b)), 1)))


def motion(time):
    """Each part's turn on its parent. The left foot stays flat, and knees and elbows are hinges."""
    bend, wave = 25 + 20 * math.sin(4 * time), math.sin(5 * time)
    return {"hips": about(Y, 20 * time), "spine": about(X, 8 * wave), "chest": about(Y, 10 * wave), "head": about(Y, 25 * wave),
            "tail": about(Y, 40 * wave), "Lthigh": about(X, -bend), "Lshin": about(X, 2 * bend), "Lfoot": about(X, -bend),
            "Rthigh": times(about(X, -bend - 30 * time), about(Y, -25 * time)), "Rshin": about(X, 2 * bend + 20 * time),
            "Rfoot": about(X, -bend), "Larm": times(about(Z, -70), about(X, 30 * wave)), "Lforearm": about(Y, -50 - 30 * wave),
            "Rarm": about(Z, 75 - 40 * time), "Rforearm": about(Y, 60 + 20 * wave), "Rhand": about(Z, 25 * wave),
            "Lindex1": about(Z, -50 * time), "Lindex2": about(Z, -60 * time), "Rlittle1": about(Z, 40 * time)}


class Rig:
    """`lengths` multiplies the offsets of some parts, and `parents` hangs some from others, or with None from the root."""

    def __init__(self, names, lengths=None, unit=1, space=STILL, seed=None, a_pose=0, parents=None):
        self.names, self.unit, self.space = names, unit, space
        joints = TRUNK + [(side + part, side + parent if parent in PARTS else parent, (sign * x, y, z))
                          for side, sign in (("L", 1), ("R", -1)) for part, parent, (x, y, z) in SIDE]
        self.chain = {part: parent for part, parent, _ in joints}
        self.parents = self.chain | (parents or {})
        self.offsets = {part: [x * (lengths or {}).get(part.lstrip("LR"), 1) for x in offset] for part, _, offset in joints}
        self.leg = -self.offsets["Lshin"][1] - self.offsets["Lfoot"][1]
        generator = random.Random(seed)
        self.axes = {part: STILL if seed is None else times(*(about(axis, 90 * generator.randrange(4)) for axis in (X, Y, Z)))
                     for part in self.chain}
        self.bind = {"Larm": about(Z, -a_pose), "Rarm": about(Z, a_pose)}

    def pose(self, turns, travel=0):
        """Each part's turn from the T-pose and its place, with the left ankle at standing height."""
        pose = {}
        for part, parent in self.chain.items():
            above, place = pose.get(parent, (STILL, [0, 0, 0]))
            pose[part] = times(above, turns.get(part, STILL)), [a + b for a, b in zip(place, rotate(above, self.offsets[part]))]
        lift = [0, ANKLE - pose["Lfoot"][1][1], travel]
        return {part: (turn, [a + b for a, b in zip(place, lift)]) for part, (turn, place) in pose.items()}

    def transforms(self, pose):
        return {part: (times(self.space, turn, self.axes[part]), [self.unit * x for x in rotate(self.space, place)])
                for part, (turn, place) in pose.items()}

    def locals(self, pose):
        world = self.transforms(pose) | {None: (STILL, [0, 0, 0])}
        return {part: (times(inverse(world[parent][0]), world[part][0]),
                       rotate(inverse(world[parent][0]), [a - b for a, b in zip(world[part][1], world[parent][1])]))
                for part, parent in self.parents.items()}

    def scene(self, moves=False, skin=True, rests_at=None):
        """Each joint gets one triangle. `rests_at` is a time of the motion."""
        scene, parts = Scene(), list(self.chain)
        rest = self.locals(self.pose(self.bind if rests_at is None else motion(rests_at)))
        for part in parts:
            children = [i for i, child in enumerate(parts) if self.parents[child] == part]
            scene.add("nodes", name=self.names[part], rotation=rest[part][0], translation=rest[part][1], children=children)
        scene.add("nodes", name="root", children=[i for i, part in enumerate(parts) if self.parents[part] is None])
        if skin:
            bind = self.transforms(self.pose(self.bind)).values()
            undo = [{"rotation": inverse(turn), "translation": rotate(inverse(turn), [-x for x in place])} for turn, place in bind]
            corners = [[a + 0.02 * self.unit * b for a, b in zip(place, axis)] for _, place in bind for axis in (X, Y, Z)]
            scene.add("nodes", name="body", skin=scene.add(
                "skins", joints=list(range(len(parts))),
                inverseBindMatrices=scene.accessor([to_columns(local_matrix(node)) for node in undo])),
                mesh=scene.add("meshes", primitives=[{"attributes": {
                    "POSITION": scene.accessor(corners), "WEIGHTS_0": scene.accessor([[1, 0, 0, 0]] * len(corners)),
                    "JOINTS_0": scene.accessor([[i // 3, 0, 0, 0] for i in range(len(corners))], "B")}}]))
        if moves:
            keys = [frame / 30 for frame in range(31)]
            frames = [self.locals(self.pose(motion(time), time)) for time in keys]
            scene.animate("move", *((i, path, keys, [frame[part][k] for frame in frames])
                                    for i, part in enumerate(parts) for k, path in enumerate(("rotation", "translation"))))
        return scene

    def turns(self, posed):
        """The inverse of `transforms`, from the output of qskinplay pose."""
        joints = {joint["name"]: joint for joint in posed["joints"]}
        return {part: (times(inverse(self.space), joints[name]["rotation"], inverse(self.axes[part])),
                       [x / self.unit for x in rotate(inverse(self.space), joints[name]["translation"])])
                for part, name in self.names.items()}


class RigTest(GltfTest):
    def files(self, model, source, **options):
        return model.scene().save(self.scratch / "model.glb"), source.scene(True, **options).save(self.scratch / "clips.glb")

    def fit(self, *files):
        return self.info(*files)["clip_files"][0]

    def assert_moves_as(self, files, model, source, degrees=3.5, but=("tail",)):
        """Holding a foot may swing a leg by 3 degrees, and the spine is shared out by length."""
        for time in 0, 0.3, 0.8:
            got, want = model.turns(self.posed(*files, clip="move", time=time)), source.pose(motion(time), time)
            for part in got.keys() - set(but):
                allowed = max(degrees, 10) if part in ("spine", "chest", "neck", "Lclavicle", "Rclavicle") else degrees
                self.assertLess(degrees_between(got[part][0], want[part][0]), allowed, f"{part} at {time} s")
            hips = [[((a + b) / 2 - floor) / rig.leg for a, b, floor in zip(pose["Lthigh"][1], pose["Rthigh"][1], (0, ANKLE, 0))]
                    for rig, pose in ((model, got), (source, want))]
            self.assertLess(math.dist(*hips), 0.01, f"the hips at {time} s")
            for part in "Lshin", "Lfoot", "Rforearm", "Rhand":
                self.assertAlmostEqual(math.dist(got[part][1], got[model.chain[part]][1]), math.hypot(*model.offsets[part]), 3)
