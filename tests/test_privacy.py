import json
import os
import subprocess
import sys


def test_onnx_runtime_is_told_to_send_no_telemetry_before_it_loads():
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    script = "import os, sys, sayso; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == ["1", "False"]


def test_pydantic_loads_no_plugins_in_sayso_and_is_left_alone_in_its_children():
    environment = {name: value for name, value in os.environ.items() if name != "PYDANTIC_DISABLE_PLUGINS"}
    asking = "import os; print(os.getenv('PYDANTIC_DISABLE_PLUGINS'), flush=True)"
    script = f"import subprocess, sys, sayso; {asking}; subprocess.run([sys.executable, '-c', {asking!r}])"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == ["1", "None"]


def test_private_mode_keeps_what_was_asked_out_of_the_audit(sayso, monkeypatch, tmp_path):
    monkeypatch.setenv("SAYSO_MEMORY__PRIVATE", "true")
    (tmp_path / "divorce.txt").touch()
    sayso("run", "file_search", "--params", json.dumps({"query": "divorce", "path": str(tmp_path)}))
    audit = sayso("audit", "--json").stdout
    assert "file_search" in audit
    assert "divorce" not in audit
