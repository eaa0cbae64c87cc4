"""Keeping a system's runner supplied with its kernel, and with all that the kernel reads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey.ecs._core import CommandLog, ObjectWatch
from covey.ecs.changes import is_added, is_changed
from covey.ecs.parameters import QueryParameter
from covey.ecs.system import SystemRunner
from covey.ecs.world import World
from covey.jit.array_fields import dimensions_in, take_up_assignments, with_arrays
from covey.jit.borrowing import Borrowing, Boxes, borrowings_for
from covey.jit.faults import constant_in
from covey.jit.linking import Compiler, LinkedKernel
from covey.jit.loans import MISFITS
from covey.jit.program import KernelProgram
from covey.jit.supplies import Supply, supplies_for
from covey.jit.translation import Translation
from covey.reflect.functions import plain_of


class SystemKernel:
    def __init__(self, runner: SystemRunner, fastmath: bool, world: World) -> None:
        self._runner, self._fastmath, self._world = runner, fastmath, world
        system, arguments = runner.system, runner.arguments
        function = getattr(system.function, "__func__", system.function)
        parameters: list[Any] = [each.identity() for each in system.parameters.values()]
        is_method = function is not system.function
        roots = [plain_of(function), is_method, system.name, *parameters, *system.groups]
        borrowings = borrowings_for(system.parameters.values())
        for each in borrowings:
            each.renew(arguments)
        supplies = [*supplies_for(system.parameters.values()), *borrowings]
        self._link = LinkedKernel(system.name, roots, supplies)
        queries = [each for each in system.parameters.values() if isinstance(each, QueryParameter)]
        terms = [term for query in queries for term in query.spec.terms if term.component]
        asks = any(
            self._link.program.position_of(each) is not None for each in (is_changed, is_added)
        )
        # The types whose stamps the kernel would write or read, if the world kept them.
        self._may_stamp = [term.component for term in terms if term.writable or asks]
        for component in self._may_stamp if asks else ():
            world._track(component)

    def work_ahead(self, with_translation: bool = False) -> Callable[[], object] | None:
        return self._link.work_ahead(*self._variant_and_compiler(ObjectWatch()), with_translation)

    def renew_views(self) -> None:
        for each in self._link.program.supplied.values():
            each.supply.renew(self._runner.arguments)

    def _variant_and_compiler(self, watch: ObjectWatch) -> tuple[object, Compiler]:
        stamped = frozenset(filter(self._world._is_tracked, self._may_stamp))
        dimensions = dimensions_in(self._runner.arguments, watch)

        def translate(program: KernelProgram) -> Translation:
            from covey.jit.compiler.entries import compile_system

            return compile_system(self._runner.system, program, stamped, self._fastmath, dimensions)

        stamps = [each in stamped for each in self._may_stamp]
        arrays = [each.slot.dimensions for each in with_arrays(self._runner.arguments)]
        return (self._fastmath, self._runner.system.is_condition, stamps, arrays), translate

    def catch_up(self, may_compile: bool) -> bool:
        """Take the kernel for the stamps that the world now keeps. False if there is none."""
        watch = ObjectWatch()
        variant, compiler = self._variant_and_compiler(watch)
        before = self._link.inputs
        if not self._link.catch_up(variant, compiler if may_compile else None):
            return False
        if self._link.inputs is not before:
            self._use_link()
        watch.include(self._link.watch)
        self._runner.watch = watch
        SystemRunner.make_ready(self._runner)
        return True

    def _use_link(self) -> None:
        program, kernel = self._link.program, self._link.kernel
        bundles = [
            (
                [program.objects[at] for at in types],
                [{name: constant_in(program, c) for name, c in each.items()} for each in constants],
            )
            for types, constants in kernel.bundles
        ]
        for argument in self._runner.arguments:
            if isinstance(argument, CommandLog):
                argument.use_bundles(bundles)
        self._runner.use_kernel(*self._link.addresses)
        inputs = self._link.inputs
        assert inputs is not None
        inputs.boxes = Boxes.of(program, inputs.box_layouts) if inputs.box_layouts else None
        has_views = any(type(each.supply) is Supply for each in program.supplied.values())
        self._runner.is_attended = (
            kernel.defers or has_views or bool(inputs.generators or inputs.boxes)
        )
        named = dict(zip(self._runner.system.parameters, self._runner.arguments, strict=True))
        self._runner.split_arguments = [
            each for name, each in named.items() if name in kernel.split_parameters
        ]

    def describe_failure(self, trace: list[int], values: list[int]) -> BaseException:
        return self._link.decoder(values, self._runner.arguments).exception(trace)

    def before_kernel(self) -> None:
        if self._link.program.supplied:
            self.renew_views()
            if self._link.watch.has_changed():
                self._runner.make_ready()
        try:
            self._lend()
        except MISFITS:
            for each in self._link.program.supplied.values():
                if isinstance(each.supply, Borrowing):
                    each.supply.earlier = each.shape.items
            self._link.take_new_surveys()
            self._runner.make_ready()
            self._lend()

    def _lend(self) -> None:
        inputs = self._link.inputs
        assert inputs is not None
        if inputs.boxes:
            inputs.give_boxes(inputs.boxes.lend(self._runner.arguments, inputs.generators))
        else:
            inputs.lend()

    def after_kernel(self, calls: bytes) -> None:
        inputs = self._link.inputs
        assert inputs is not None
        blocks = take_up_assignments(self._runner.arguments) if calls else []
        if inputs.boxes:
            try:
                inputs.boxes.take_back(self._runner.arguments, blocks)
            finally:
                inputs.context.free_cycles()
        else:
            inputs.take_back()
        if calls:
            numbers = np.frombuffer(calls, np.int64).tolist()
            self._link.decoder(numbers, self._runner.arguments).make_deferred_calls()
