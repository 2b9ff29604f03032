import contextlib
import plistlib
import subprocess
import sys

from sayso.desktop import system
from sayso.desktop.autostart import login_item
from sayso.desktop.linux.launcher import desktop_entry
from tests.support import needs
from tests.support.waiting import wait_until


def test_on_status_and_off(sayso, home, tmp_path):
    sayso("autostart", "on", "--listen", "wake")
    [entry] = (tmp_path / "autostart").iterdir()
    assert f"SAYSO_HOME={home}" in entry.read_text() and "-m sayso talk --listen wake\n" in entry.read_text()
    assert sayso("autostart", "--json").lines == [{"autostart": True, "place": str(entry)}]
    assert "does not start" in sayso("autostart", "off").stdout
    assert not entry.exists()


def test_the_desktop_reads_awkward_paths_back_unchanged(tmp_path):
    awkward = tmp_path / "a b \"c\" $d `e` \\f 100%u 'g' 家"
    (entry := tmp_path / "test.desktop").write_text(desktop_entry(["touch", str(awkward)]))
    subprocess.run([needs.program("gio"), "launch", entry], check=True)
    wait_until(awkward.exists)


def test_macos_gets_a_launch_agent(monkeypatch, tmp_path, home):
    monkeypatch.setattr(system, "SYSTEM", "macos")
    login_item().add(["talk"])
    [file] = (tmp_path / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert agent["RunAtLoad"] and agent["Label"] == file.stem
    assert agent["ProgramArguments"][1:] == [f"SAYSO_HOME={home}", sys.executable, "-P", "-m", "sayso", "talk"]


class Registry(dict):
    HKEY_CURRENT_USER, REG_SZ = 0x80000001, 1

    def CreateKey(self, root, path):
        return contextlib.nullcontext(path)

    def SetValueEx(self, key, name, reserved, kind, value):
        self[key, name] = value

    def QueryValueEx(self, key, name):
        if (key, name) not in self:
            raise FileNotFoundError
        return self[key, name], self.REG_SZ

    def DeleteValue(self, key, name):
        del self[key, name]


def test_windows_gets_a_run_value(monkeypatch):
    monkeypatch.setattr(system, "SYSTEM", "windows")
    monkeypatch.setitem(sys.modules, "winreg", registry := Registry())
    monkeypatch.delenv("SAYSO_HOME")
    login_item().add(["talk"])
    assert registry[r"Software\Microsoft\Windows\CurrentVersion\Run", "Sayso"].endswith("pythonw.exe -P -m sayso talk")
    assert login_item().exists()
    for _ in range(2):
        login_item().remove()
    assert not registry
