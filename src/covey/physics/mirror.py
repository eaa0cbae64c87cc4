"""Keeps the simulation's bodies and shapes like the components."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from covey.physics.errors import LARGEST, BadValueError
from covey.physics.hulls import Affine, balance, hulls_of
from covey.physics.library import new_simulation
from covey.physics.likeness import Likeness
from covey.physics.linkage import JointSync
from covey.physics.reading import RIGID, SCENERY, BodyReader, ColliderValues

_MOST_LITTER = 4096


class BodyLink(NamedTuple):
    """Where an entity with a body or a collider is in the hierarchy."""

    body: int
    """It, or the ancestor that its shapes belong to."""
    ancestors: list[int]
    watched: list[int]
    """Those whose Transforms decide its frame, or its place on that body."""


class BodySync:
    """Its state has no effect on results: a new one gives the same steps as an old one."""

    def __init__(self) -> None:
        self.simulation = new_simulation()
        self.faults: list[tuple[int, str]] = []  # They are yet to be raised.
        self.is_torn = False
        """A change to it has begun and not ended, as after Ctrl-C. It then has to be replaced."""
        self.linkage = JointSync(self.simulation, self.faults)
        self.links: dict[int, BodyLink] = {}
        self.bodies: dict[int, tuple[int, tuple[float, ...]]] = {}  # The role and the frame.
        self.likenesses: dict[int, Likeness] = {}  # Any that has changed since is dropped.
        self._members: dict[int, set[int]] = {}
        self._below: dict[int, set[int]] = {}
        self._watchers: dict[int, set[int]] = {}
        self._nowhere: set[int] = set()  # They have lost their Transforms.
        self._built_from: dict[int, tuple[int, bool, list[Any]]] = {}
        self._faults_of: dict[int, list[tuple[int, str]]] = {}

    def standing_faults(self) -> set[tuple[int, str]]:
        """The entity and the cause of each bad shape or joint that has not been mended."""
        return set(self.linkage.standing_faults()).union(*self._faults_of.values())

    def affected(self, changed: Iterable[int], moved: Any) -> set[int]:
        """Those of the changed entities that physics knows, and all that depend on any."""
        changed = set(changed)
        found = (changed & self.links.keys()) | (changed & self._nowhere)
        for entity in changed & self._below.keys():
            found |= self._below[entity]
        found.update(each for each in self._nowhere if each in moved)
        for entity, watchers in self._watchers.items():
            if entity in moved:
                found |= watchers
        return found

    def relink(self, entities: set[int], reader: BodyReader) -> set[int]:
        """Make and remove bodies. Returns those whose shapes may have changed."""
        touched = set()
        roles = {}
        for entity in sorted(entities):
            if entity in self.links:
                touched.add(self._unlink(entity))
            self._nowhere.discard(entity)
            self.likenesses.pop(entity, None)
            role = reader.role(entity)
            if role is not None and not reader.has_transform(entity):
                self._nowhere.add(entity)
            elif role is not None:
                body = self._link(entity, role, reader)
                touched.add(body)
                if body == entity:
                    roles[entity] = role
            if entity in self.bodies and entity not in roles:
                self.linkage.release(entity)
                self.simulation.remove_body(entity)
                del self.bodies[entity]
                self._built_from.pop(entity, None)
                self._faults_of.pop(entity, None)
        for entity, role in roles.items():  # After the removals, whose indices these may have.
            body_as = role, reader.frame(self.links[entity].ancestors)
            if self.bodies.get(entity) != body_as:
                self.bodies[entity] = body_as
                self.simulation.set_body(entity, *body_as)
        return touched & self.bodies.keys()

    def reshape(self, bodies: set[int], reader: BodyReader) -> None:
        for body in sorted(bodies):
            role, frame = self.bodies[body]
            _, _, scale = reader.pose(body)
            scaled = Affine(scale.real * frame[4], scale.imag * frame[5] * 1j)
            colliders = [
                (each, reader.space(scaled, self._path_to(each)), *found)
                for each in sorted(self._members[body])
                if (found := reader.collider(each)) is not None
            ]
            has_both = role != SCENERY and reader.has_both_movers(body)
            source = role, has_both, colliders
            before, self._built_from[body] = self._built_from.get(body), source
            if before == source:
                continue
            if before and body not in self._faults_of and _geometry(*before) == _geometry(*source):
                self.simulation.set_settings(body, {each[0]: each[3] for each in colliders})
            else:
                self._build(body, *source)
        self.simulation.index_pieces()
        if self.simulation.litter > _MOST_LITTER:  # In the editor, no step comes to free it.
            self.linkage.detach()
            self.simulation.free_litter()

    def _path_to(self, entity: int) -> list[int]:
        link = self.links[entity]
        return [] if link.body == entity else link.watched[::-1]

    def _build(self, body: int, role: int, has_both: bool, colliders: list[Any]) -> None:
        pieces: list[Any] = []
        solid = []
        faults = []
        if has_both:
            faults.append((body, "It has a RigidBody and a CharacterController. Remove one"))
        for entity, space, whole, settings, shapes in colliders:
            try:
                if not _are_fit(settings):
                    raise BadValueError(
                        f"Its Collider has the friction {settings.friction:g} and the restitution "
                        f"{settings.restitution:g}. Make both finite, and 0 or more"
                    )
                hulls = [hull for kind, values in shapes for hull in hulls_of(kind, values, space)]
            except BadValueError as error:
                faults.append((entity, str(error)))
                continue
            pieces += [(whole, entity, part, *hull, settings) for part, hull in enumerate(hulls)]
            solid += hulls if role == RIGID and not settings.sensor else []
        known = self._faults_of.pop(body, [])
        if faults:
            self._faults_of[body] = faults
            self.faults += [each for each in faults if each not in known]
        self.simulation.set_pieces(body, None if faults else pieces, *balance(solid))

    def _link(self, entity: int, role: int, reader: BodyReader) -> int:
        ancestors = reader.ancestors(entity)
        link = BodyLink(entity, ancestors, ancestors)
        for at, ancestor in enumerate(ancestors if role == SCENERY else ()):
            if reader.role(ancestor) not in (None, SCENERY) and reader.has_transform(ancestor):
                link = BodyLink(ancestor, ancestors, [entity, *ancestors[:at]])
                break
        self.links[entity] = link
        for groups, key in self._places_of(link):
            groups.setdefault(key, set()).add(entity)
        return link.body

    def _unlink(self, entity: int) -> int:
        link = self.links.pop(entity)
        for groups, key in self._places_of(link):
            groups[key].remove(entity)
            if not groups[key]:
                del groups[key]
        return link.body

    def _places_of(self, link: BodyLink) -> list[tuple[dict[int, set[int]], int]]:
        return [
            (self._members, link.body),
            *((self._below, each) for each in link.ancestors),
            *((self._watchers, each) for each in link.watched),
        ]


def _are_fit(settings: ColliderValues) -> bool:
    return 0 <= settings.friction <= LARGEST and 0 <= settings.restitution <= LARGEST


def _geometry(role: int, has_both: bool, colliders: list[Any]) -> object:
    """All that the shapes and the mass are made from. Of a Collider, that is `sensor`."""
    found = [
        (*head, values.sensor, _are_fit(values), shapes) for *head, values, shapes in colliders
    ]
    return role, has_both, found
