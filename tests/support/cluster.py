"""A real Ray cluster of one node, on loopback. Run as a program, this is that node."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_QUIET_AND_PATIENT = {
    # Despite its name, this is what makes Ray take 127.0.0.1, and not ask for its route to a public name server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_raylet_start_wait_time_s": "120",
    "RAY_worker_register_timeout_seconds": "300",
    "RAY_health_check_failure_threshold": "100",
}
_AGENTS = "metrics_agent", "metrics_export", "dashboard_agent_listen", "runtime_env_agent"


class Cluster:
    def __init__(self, node, variables):
        self._node, self._variables = psutil.Process(node.pid), variables
        self.address = node.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")

    @property
    def environ(self):
        """For a command that joins it."""
        return os.environ | self._variables

    def kill_writer_of(self, episode):
        """The one worker that has the episode's lock."""
        [worker] = [process for process in self._node.children(recursive=True) if _holds(process, episode)]
        worker.kill()


def _holds(process, episode):
    with suppress(psutil.Error):
        return any(file.path.endswith(f".{episode}.lock") for file in process.open_files())


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Short enough for a socket's path.
        variables = _QUIET_AND_PATIENT | {"RAY_AUTH_TOKEN": secrets.token_hex(32), "RAY_TMPDIR": folder}
        # Or each of its processes may compile Ray and pcagent anew.
        variables |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/compiled"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [sys.executable, "-P", __file__], env=os.environ | variables, cwd=folder, **pipes
        ) as node:
            yield Cluster(node, variables)


def _serve():
    """Ray's scheduler, store and workers, without the helpers that report on them."""
    from ray._private import services
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    def without_agents(command, *arguments, start=services.start_ray_process, **options):
        idle = [re.sub(r"^(--\w+_agent_command=).*", r'\1sh -c "exec cat"', word, flags=re.DOTALL) for word in command]
        flags = dict(word.split("=", 1) for word in command if "=" in word)
        if "--dashboard_agent_command" in flags:  # Ray would wait 15 s for the agents' ports, and then abort.
            for name in _AGENTS:
                Path(flags["--session_dir"], f"{name}_port_{flags['--node_id']}").write_text("-1")
        return start(idle, *arguments, **options)

    services.start_ray_process = without_agents
    # Even with the dashboard and usage statistics off, this process would ask three clouds' metadata services.
    assert Node.start_api_server
    Node.start_api_server = lambda *_, **__: None
    # On finding a TPU, Ray would ask a metadata service too.
    options = {"num_cpus": 2, "num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": 80_000_000}
    options |= {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True}
    node = Node(RayParams(node_ip_address="127.0.0.1", min_worker_port=0, max_worker_port=0, **options), head=True)
    print(node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve()
