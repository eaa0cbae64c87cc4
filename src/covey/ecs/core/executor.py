"""Running the dependency graph of a schedule."""

import cython

if not cython.compiled:
    from .command_log import CommandLog
    from .runner import Runner


@cython.final
@cython.no_gc_clear
@cython.cclass
class Task:
    """A system in a stage. It may start once `waits_for` tasks have named it as a successor."""

    enabled = cython.declare(cython.bint, visibility="public")
    failures = cython.declare(cython.int, visibility="public")  # in a row
    runner = cython.declare(Runner, visibility="readonly")
    position = cython.declare(cython.int, visibility="readonly")  # in the linear order
    conditions: list
    logs: list
    successors: list
    waits_for: cython.int
    waiting: cython.int
    has_run: cython.bint

    def __cinit__(self, position: cython.int, runner: Runner, conditions: list):
        self.enabled = True
        self.position = position
        self.runner = runner
        self.conditions = conditions
        self.logs = [each for each in runner.arguments if isinstance(each, CommandLog)]
        self.successors = []

    def precede(self, successor: Task) -> None:  # noqa: F821
        self.successors.append(successor)
        successor.waits_for += 1

    @cython.cfunc
    def run(self) -> cython.int:
        # All conditions are asked, so that a timer or a reader in one does not hang on the others.
        allowed: cython.bint = True
        condition: Gate
        for condition in self.conditions:
            allowed = condition.holds() and allowed
        if allowed:
            self.runner.run()
            self.has_run = True
        return 0

    @cython.cfunc
    def flush(self, errors: list | None) -> cython.int:
        log: CommandLog
        for log in self.logs:
            if not log.is_empty():
                log.flush(errors)
        return 0


@cython.final
@cython.no_gc_clear
@cython.cclass
class Gate:
    """A run condition. Systems that were added together share one, and it is asked once for all."""

    runner = cython.declare(Runner, visibility="readonly")
    asked: cython.bint
    answer: cython.bint

    def __cinit__(self, runner: Runner):
        self.runner = runner

    @cython.cfunc
    def holds(self) -> cython.bint:
        if not self.asked:
            self.asked = True
            self.answer = False
            self.answer = self.runner.ask()
        return self.answer


@cython.final
@cython.no_gc_clear
@cython.cclass
class Executor:
    """Runs stages, which are lists of tasks in linear order with a sync point after each."""

    stages: list
    gates: list

    def __cinit__(self, stages: list, gates: list):
        self.stages = stages
        self.gates = gates

    def run(self) -> list:
        """Run everything once. Returns `(task, exception)` for each failure."""
        failures: list = []
        stage: list
        task: Task
        gate: Gate
        for gate in self.gates:
            gate.asked = False
        for stage in self.stages:
            try:
                self.run_stage(stage, failures)
                self.apply_commands(stage, failures)
            except BaseException:
                for task in stage:
                    task.flush(None)
                raise
        return failures

    @cython.cfunc
    def run_stage(self, stage: list, failures: list) -> cython.int:
        task: Task
        successor: Task
        for task in stage:
            task.waiting = task.waits_for
            task.has_run = False
        # One thread takes the earliest task that is ready, and that is always the next one.
        for task in stage:
            if task.waiting:
                raise RuntimeError("The dependency graph runs against the linear order.")
            if task.enabled:
                try:
                    task.run()
                except Exception as error:
                    task.flush(None)
                    task.failures += 1
                    failures.append((task, error))
            for successor in task.successors:
                successor.waiting -= 1
        return 0

    @cython.cfunc
    def apply_commands(self, stage: list, failures: list) -> cython.int:
        task: Task
        for task in stage:
            if task.logs:
                errors: list = []
                task.flush(errors)
                if errors:
                    task.failures += 1
                    failures.extend([(task, error) for error in errors])
                    continue
            if task.has_run:
                task.failures = 0
        return 0
