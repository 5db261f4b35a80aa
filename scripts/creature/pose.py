"""A pose of either character, with two-bone legs."""

import math
from dataclasses import dataclass, field

from geometry import LEFT, ZERO, Quat, Vec, between, turn
from skeleton import Joint, other_side


@dataclass
class Pose:
    """Each joint's turn away from the bind pose, about the model's axes, on top of its parent's."""
    joints: dict[str, Joint]
    hips_shift: Vec
    travel: Vec = ZERO
    turns: dict[str, Quat] = field(default_factory=dict)

    def placed(self, name: str) -> tuple[Quat, Vec]:
        """The joint's whole turn and its position, in model space."""
        joint = self.joints[name]
        if not joint.parent:
            return Quat(), joint.position + self.travel
        above, origin = self.placed(joint.parent)
        offset = joint.position - self.joints[joint.parent].position + (self.hips_shift if name == "hips" else ZERO)
        return above * self.turns.get(name, Quat()), origin + above.rotate(offset)

    def turn_both(self, left_name: str, rotation: Quat) -> None:
        self.turns[left_name] = rotation
        self.turns[other_side(left_name)] = rotation.mirrored()

    def aim(self, name: str, target: Vec) -> None:
        above, _ = self.placed(self.joints[name].parent)
        wanted = above.inverse().rotate(target - self.placed(name)[1])
        self.turns[name] = between(self.joints[name].tip - self.joints[name].position, wanted)

    def plant(self, names: list[str], shift: Vec, tilt: float) -> None:
        """Bends a leg so that its foot is `shift` from where it stands in the bind pose."""
        upper, lower, foot = (self.joints[name] for name in names)
        first, second = ((joint.tip - joint.position).length() for joint in (upper, lower))
        hip, ankle = self.placed(upper.name)[1], foot.position + shift
        axis, span = (ankle - hip).unit(), min((ankle - hip).length(), first + second)
        along = (first ** 2 - second ** 2 + span ** 2) / (2 * span)
        bend = (lower.position - upper.position.mix(foot.position, 0.5)).across(axis)
        self.aim(upper.name, hip + axis * along + bend * math.sqrt(max(0, first ** 2 - along ** 2)))
        self.aim(lower.name, ankle)
        self.turns[foot.name] = self.placed(lower.name)[0].inverse() * turn(LEFT, tilt)
