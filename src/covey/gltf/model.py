"""The asset that a glTF file loads as."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from covey.gltf.bounds import bounds_of
from covey.gltf.clips import AnimationClips
from covey.gltf.members import Member, Rig
from covey.math import Vec3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """One scene of a glTF file, with the file's animations. A ModelRoot spawns it."""

    animations: tuple[str, ...]
    """Their names."""
    scenes: tuple[str, ...]
    """The names of all in the file. The second is the Model `file.glb#Scene1`."""
    problems: tuple[str, ...]
    """What of the file is ignored."""
    _members: Sequence[Member]  # of all scenes
    _listed: Sequence[int]  # the nodes that this scene names
    _clips: AnimationClips
    _digest: int  # tells the versions of a file apart, in any run

    @cached_property
    def bounds(self) -> tuple[Vec3, Vec3]:
        """The lowest and the highest corner of a box round all that it draws at rest."""
        return bounds_of(self._members, self._order)

    def duration(self, animation: str | int) -> float:
        """Return the seconds that an animation lasts. An unknown one raises LookupError."""
        if (clip := self._clips.number_of(animation)) < 0:
            raise LookupError(f"The model {self._clips.lacks(animation)}")
        return self._clips.duration(clip)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Model of {len(self._order)} entities and {len(self.animations)} animations>"

    @cached_property
    def _order(self) -> list[int]:
        """Parents first, the members of each tree that the scene names, or that has its joints."""
        order: list[int] = []
        wanted, found, rigs = list(self._listed), set[int](), set[Rig]()
        for top in wanted:
            if top in found:
                continue
            while (parent := self._members[top].parent) is not None:
                top = parent
            tree = [top]
            for index in tree:
                member = self._members[index]
                tree += member.children
                if member.rig is not None and member.rig not in rigs:
                    rigs.add(member.rig)
                    wanted += member.rig.joints
            order += tree
            found.update(tree)
        return order
