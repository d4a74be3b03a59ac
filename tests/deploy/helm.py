import json
import subprocess
from pathlib import Path

import yaml

from tests.support.tools import CHECKOUT, require_tool

CHART = CHECKOUT / "chart"
MINIMAL = Path(__file__).with_name("minimal-values.yaml")
NVIDIA = Path(__file__).with_name("nvidia-values.yaml")


class Refused(Exception):
    pass


def helm(*arguments):
    result = subprocess.run([require_tool("helm"), *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        raise Refused(result.stdout + result.stderr)
    return result.stdout


class Release:
    """What `helm template` renders. `overrides` maps dotted keys to values."""

    def __init__(self, overrides=None, values=MINIMAL, name="prod"):
        flags = [f"--set-json={key}={json.dumps(value)}" for key, value in (overrides or {}).items()]
        rendered = helm("template", name, CHART, "--values", values, *flags)
        self.objects = [manifest for manifest in yaml.safe_load_all(rendered) if manifest]

    def all(self, kind):
        return {
            manifest["metadata"]["name"]: manifest for manifest in self.objects if manifest["kind"] == kind
        }

    def pod(self, container_name):
        pods = [
            manifest["spec"]["template"]
            for manifest in self.objects
            if "template" in manifest.get("spec", {})
        ]
        [pod] = [pod for pod in pods if pod["spec"]["containers"][0]["name"] == container_name]
        return pod

    def container(self, name):
        return self.pod(name)["spec"]["containers"][0]

    def environment(self, container_name):
        variables = self.container(container_name)["env"]
        environment = {
            variable["name"]: variable.get("value", variable.get("valueFrom")) for variable in variables
        }
        assert len(environment) == len(variables)
        return environment
