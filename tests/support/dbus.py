"""A private D-Bus daemon, which can stand in for the session bus or the system bus."""

import subprocess
import tempfile
from pathlib import Path

from tests.support import needs

# No service folders, so that nothing installed on the machine is ever started through this bus.
CONFIG = """<busconfig>
  <listen>{address}</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>"""


class PrivateBus:
    """A context manager. Put `address` in DBUS_SESSION_BUS_ADDRESS or DBUS_SYSTEM_BUS_ADDRESS."""

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="bus")
        self.address = f"unix:path={self._folder.name}/bus"
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    def start(self):
        config = Path(self._folder.name, "bus.conf")
        config.write_text(CONFIG.format(address=self.address))
        command = [needs.program("dbus-daemon"), f"--config-file={config}", "--print-address"]
        self._daemon = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with self._daemon.stdout as output:
            assert output.readline(), "dbus-daemon did not start"

    def kill(self):
        self._daemon.kill()
        self._daemon.wait()
