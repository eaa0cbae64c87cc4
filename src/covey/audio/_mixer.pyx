"""The mixer.

It is native because the sound device calls it on a thread of its own. It never needs the GIL, so
a busy interpreter cannot make the sound stutter.
"""

include "core/reading.py"
include "core/mixing.py"
include "core/channel.py"
include "core/mixer.py"
