"""An X server whose monitors come and go, with a window manager and a panel."""

import subprocess
from pathlib import Path

from ..virtual_screen import Screen, wait_until

SERVER = Path("/usr/lib/xorg/Xorg")
DRIVER = SERVER.with_name("modules") / "drivers" / "dummy_drv.so"
PANEL = 40  # its height, at the bottom

_SERVER_SETTINGS = """
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
EndSection
Section "Device"
    Identifier "card"
    Driver "dummy"
    VideoRam 65536
EndSection
Section "Screen"
    Identifier "screen"
    Device "card"
    DefaultDepth 24
EndSection
"""
_MANAGER_SETTINGS = f"""<openbox_config xmlns="http://openbox.org/3.4/rc">
<margins><bottom>{PANEL}</bottom></margins>
<theme><animateIconify>no</animateIconify></theme>
</openbox_config>"""
_SIZES = ((800, 600), (1024, 768), (1280, 1024))


class Desktop(Screen):
    def __init__(self, folder):
        (folder / "xorg.conf").write_text(_SERVER_SETTINGS)
        (folder / "openbox.xml").write_text(_MANAGER_SETTINGS)
        (folder / "none").mkdir()
        files = ["-config", folder / "xorg.conf", "-configdir", folder / "none"]
        logging = ["-logfile", folder / "Xorg.log"]
        super().__init__(folder, [SERVER, *files, *logging, "-novtswitch", "-sharevts"])
        for width, height in _SIZES:
            name, clock = f"{width}by{height}", (width + 3) * (height + 3) * 60 / 1e6
            timings = [side + step for side in (width, height) for step in range(4)]
            self.run("xrandr", "--newmode", name, clock, *timings)
            for output in range(3):
                self.run("xrandr", "--addmode", f"DUMMY{output}", name)
        self.arrange(_SIZES[0])
        self._manager = subprocess.Popen(
            ["openbox", "--sm-disable", "--config-file", folder / "openbox.xml"],
            env=self.environment | {"HOME": str(folder), "XDG_CACHE_HOME": str(folder)},
            stderr=subprocess.DEVNULL,
        )
        wait_until(lambda: "=" in self.run("xprop", "-root", "_NET_WORKAREA"), "openbox")

    def close(self):
        self._manager.kill()
        self._manager.wait()
        super().close()

    def arrange(self, *sizes):
        """In one step, make these the monitors, from left to right. The first is the primary."""
        options, left = [], 0
        for output, size in enumerate([*sizes, None, None, None][:3]):
            options += ["--output", f"DUMMY{output}"]
            if size is None:
                options.append("--off")
            else:
                options += ["--mode", "{}by{}".format(*size), "--pos", f"{left}x0"]
                options += ["--primary"] * (left == 0)
                left += size[0]
        self.run("xrandr", *options)
        self.run("xrandr", "--query")  # Only now does the driver report an output as connected.

    def outline(self, window):
        """The left, top, right and bottom of the window with its frame."""
        lines = self.run("xwininfo", "-id", window).splitlines()
        found = {name.strip(): value for name, _, value in (each.partition(":") for each in lines)}
        names = "Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"
        x, y, width, height = (int(found[name]) for name in names)
        extents = self.run("xprop", "-id", window, "_NET_FRAME_EXTENTS").partition("=")[2]
        left, right, top, bottom = map(int, extents.split(","))
        return x - left, y - top, x + width + right, y + height + bottom
