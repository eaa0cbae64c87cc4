"""What a kernel is given when it is loaded: data, texts and hashes, which differ between runs."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs.heap._runtime import KernelContext, Packed, immortal_text
from covey.jit import faults
from covey.jit.numpy_loops import loop_of, row_function
from covey.jit.shared_random import SharedRandom
from covey.jit.supplies import Supply
from covey.jit.surveying import ImmutableSurvey, Survey

if TYPE_CHECKING:
    from covey.jit.borrowing import Boxes
    from covey.jit.program import KernelProgram


class Input:
    """A value that a kernel reads from the heap, so that it can change with no new kernel."""

    def __init__(self, position: int, read: Callable[[], Any]) -> None:
        self.position = position
        self.read = read
        self.survey: Survey | ImmutableSurvey | None = None
        self.packed: Packed | None = None

    @property
    def shape(self) -> Any:
        assert self.survey is not None
        return self.survey.shape

    def take_survey(self, names: Collection[str]) -> Survey | ImmutableSurvey:
        return Survey(self.read(), names)

    def address(self) -> int:
        self.packed = self.packed or Packed(self.shape, self.read())
        return self.packed.address

    def take_up_changes(self, names: Collection[str]) -> bool:
        """Returns whether the value still has its shape."""
        assert self.survey is not None
        try:
            self.packed = Packed(self.shape, self.read())
        except (TypeError, OverflowError, AttributeError, NameError, KeyError):
            return False
        fresh = self.take_survey(names)
        self.survey.watch, self.survey.arrays = fresh.watch, fresh.arrays
        return not fresh.reaches_a_world


class SuppliedInput(Input):
    def __init__(self, position: int, supply: Supply) -> None:
        super().__init__(position, lambda: supply.data)
        self.supply = supply

    def take_survey(self, names: Collection[str]) -> Survey | ImmutableSurvey:
        if outline := self.supply.outline(names):
            return outline
        view = self.supply.view
        survey = ImmutableSurvey(view.shape) if view.shape else super().take_survey(names)
        if not view.is_mutable:
            survey = ImmutableSurvey(survey.shape, survey.has_instances)
        survey.watch.add_attribute(self.supply, "data")
        return survey


class KernelInputs:
    """The memory that one kernel finds through its Call. It serves one run at a time."""

    def __init__(self, program: "KernelProgram", descriptions: list[Any]) -> None:
        self._program = program
        self._descriptions = descriptions
        self._kept: list[Any] = []
        self.generators: list[SharedRandom] = []
        """Those that the kernel draws from. Call `lend` before a run, and `take_back` after it."""
        self.box_layouts: list[Any] = []
        self.boxes: Boxes | None = None
        self.context = KernelContext(len(descriptions))
        for position, description in enumerate(descriptions):
            self.context[position] = self._word_for(description)

    def lend(self) -> None:
        for each in self.generators:
            each.lend()

    def take_back(self) -> None:
        for each in self.generators:
            each.take_back()

    def give_boxes(self, address: int) -> None:
        self.context[self._descriptions.index(["boxes"])] = address

    def renew_data(self) -> None:
        for position, description in enumerate(self._descriptions):
            if description[0] == "data":
                self.context[position] = self._word_for(description)

    def _word_for(self, description: list[Any]) -> int:
        match description:
            case ["text", text]:
                return immortal_text(text)
            case ["data", position]:
                return int(self._program.inputs[position].address())
            case ["hash", described]:
                return hash(faults.constant_in(self._program, described))
            case ["random", described]:
                self.generators.append(SharedRandom(faults.constant_in(self._program, described)))
                return self.generators[-1].address
            case ["array", position]:
                array = self._program.objects[position]
                words = [array.ctypes.data, *array.shape, *array.strides]
                self._kept.append(np.array(words, np.int64))
                return int(self._kept[-1].ctypes.data)
            case ["boxes"]:
                return 0
            case ["layouts of boxes", layouts]:
                self.box_layouts = layouts
                return 0
            case ["row function", name, dtype]:
                return row_function(name, dtype)
            case ["loop", name, types, part]:
                return loop_of(name, types)[part]
        raise AssertionError(description)
