"""The profiler records systems, markers and counters, and saves them as a trace.

Output:
    ['Frame 1', 'Update', 'plan', 'search', 'paths']
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from covey import App, Profiler, Res, Update


def plan(profiler: Res[Profiler]) -> None:
    with profiler.marker("search"):
        paths = sorted(range(1000), reverse=True)
    profiler.counter("paths", len(paths))


app = App().add_systems(Update, plan)
app.profiler.start()
app.update(1 / 60)
app.profiler.stop()

with TemporaryDirectory() as folder:
    trace = Path(folder, "trace.json")
    app.profiler.save(trace)
    events = json.loads(trace.read_bytes())["traceEvents"]
print([event["name"] for event in events if "ts" in event])
