"""A real model on llama.cpp's server, for the tests that `tools/test --real-model` selects."""

import os
import socket
import subprocess
from pathlib import Path

import requests

from .waiting import eventually

# Seconds that loading the model, or one turn, may take on two busy cores.
MODEL_PATIENCE = 240
CONTEXT_TOKENS = 8192
PRICE = {"input": 3, "output": 15}


class Llama:
    """A llama-server of its own for each test, so that its counters are the test's alone."""

    def __init__(self, log):
        program, model_file = os.getenv("REEVE_LLAMA_SERVER"), os.getenv("REEVE_MODEL_FILE")
        assert program and model_file, "run this with tools/test --real-model"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.name = Path(model_file).stem
        self._url = f"http://127.0.0.1:{port}"
        self.base_url = self._url + "/v1"
        self._log = log
        self._session = requests.Session()
        self._session.trust_env = False  # A proxy setting must not divert loopback calls.
        flags = f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT_TOKENS} --parallel 1"
        flags += " --temp 0 --metrics --offline"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [program, "--model", model_file, *flags.split()], stdout=output, stderr=output
            )

    def wait_until_ready(self):
        eventually(self._is_ready, MODEL_PATIENCE, what="llama-server to load its model")

    def close(self):
        self._process.kill()
        self._process.wait()

    def save_to(self, server, name="default", **changes):
        """Saves this model on a server, and returns its view."""
        definition = {
            "base_url": self.base_url,
            "model": self.name,
            "price": PRICE,
            "max_output_tokens": 256,
            "context_tokens": CONTEXT_TOKENS,
        }
        return server.save(name, "models", **{**definition, **changes})

    def tokens(self):
        """How many tokens it has read, leaving out those in its cache, and written."""
        lines = self._get("/metrics").text.splitlines()
        metrics = dict(line.split() for line in lines if not line.startswith("#"))
        return {
            "input": int(metrics["llamacpp:prompt_tokens_total"]),
            "output": int(metrics["llamacpp:tokens_predicted_total"]),
        }

    def _is_ready(self):
        if self._process.poll() is not None:
            raise RuntimeError(f"llama-server exited:\n{self._log.read_text()}")
        try:
            return self._get("/health").ok
        except requests.ConnectionError:
            return False

    def _get(self, path):
        return self._session.get(self._url + path, timeout=MODEL_PATIENCE)
