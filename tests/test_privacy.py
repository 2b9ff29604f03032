import json
import os
import subprocess
import sys


def test_onnx_runtime_is_told_to_send_no_telemetry_before_it_loads():
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    script = "import os, sys, sayso; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == ["1", "False"]


def test_what_sayso_sets_for_its_libraries_does_not_reach_the_users_programs():
    script = "import os, sayso; print(os.environ['OPENBLAS_NUM_THREADS'], *sayso.users_environment().items())"
    environment = {"OPENBLAS_NUM_THREADS": "8"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.startswith("1 ") and "('OPENBLAS_NUM_THREADS', '8')" in printed and "PYDANTIC" not in printed


def test_private_mode_keeps_what_was_asked_out_of_the_audit(sayso, monkeypatch, tmp_path):
    monkeypatch.setenv("SAYSO_MEMORY__PRIVATE", "true")
    (tmp_path / "divorce.txt").touch()
    sayso("run", "file_search", "--params", json.dumps({"query": "divorce", "path": str(tmp_path)}))
    audit = sayso("audit", "--json").stdout
    assert "file_search" in audit
    assert "divorce" not in audit
