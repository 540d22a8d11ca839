"""The main job against a real model on llama.cpp. `tools/test --real-model` selects it."""

import os
import socket
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
import requests

from support import eventually, step_of
from support.main_job import run_main_job

pytestmark = pytest.mark.real_model

PATIENCE = 120
PRICE = {"input": 3, "output": 15}


class Llama:
    """A llama-server of its own for each test, so that its counters are the test's alone."""

    def __init__(self, program, model_file, log):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.name = model_file.stem
        self.url = f"http://127.0.0.1:{port}"
        self.log = log
        self.session = requests.Session()
        self.session.trust_env = False  # A proxy setting must not divert loopback calls.
        flags = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --temp 0 --metrics --offline"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [program, "--model", model_file, *flags.split()], stdout=output, stderr=output
            )

    def ready(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"llama-server exited:\n{self.log.read_text()}")
        try:
            return self.session.get(f"{self.url}/health", timeout=PATIENCE).ok
        except requests.ConnectionError:
            return False

    def tokens(self):
        """How many tokens it has read and written, by its own count."""
        lines = self.session.get(f"{self.url}/metrics", timeout=PATIENCE).text.splitlines()
        metrics = dict(line.split() for line in lines if not line.startswith("#"))
        return {
            "input": int(metrics["llamacpp:prompt_tokens_total"]),
            "output": int(metrics["llamacpp:tokens_predicted_total"]),
        }


@pytest.fixture
def llama(tmp_path):
    program, model_file = os.getenv("REEVE_LLAMA_SERVER"), os.getenv("REEVE_MODEL_FILE")
    assert program and model_file, "run this with tools/test --real-model"
    started = Llama(program, Path(model_file), tmp_path / "llama.log")
    try:
        eventually(started.ready, PATIENCE, what="llama-server to load its model")
        yield started
    finally:
        started.process.kill()
        started.process.wait()


def test_a_real_model_summarises_a_pull_request_and_is_charged_exactly(server, receiver, llama):
    run = run_main_job(server, receiver, f"{llama.url}/v1", PATIENCE, model=llama.name, price=PRICE)

    summary = step_of(run, "summary")["output"]
    tokens = llama.tokens()
    print(f"\n{llama.name} read {tokens['input']} tokens, and said in {tokens['output']}:")
    print(summary)
    assert summary.strip()
    assert tokens["input"] > 0 and tokens["output"] > 0

    (charge,) = server.transcript(run, "charge")
    assert charge["estimated"] is False
    assert charge["usage"] == {**tokens, "cached_input": 0, "cache_write": 0}
    cost = float(Decimal(sum(tokens[kind] * PRICE[kind] for kind in PRICE)) / 1_000_000)
    assert charge["cost_usd"] == step_of(run, "summary")["cost_usd"] == run["cost_usd"] == cost
