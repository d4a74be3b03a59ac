"""The examples in docs/api.md run as they are printed."""

import os
import re
import subprocess
from pathlib import Path

from tests.support.processes import clean_environment
from tests.support.tools import CHECKOUT, require_tool


def test_the_curl_and_grpcurl_examples_work(api, store, tmp_path):
    store.objects.write(api.platform.address("photo.jpg"), b"a picture")
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "env").write_text(
        f"THUMBNAIL_SERVICE_URL={api.url}\n"
        f"THUMBNAIL_SERVICE_GRPC_ENDPOINT={api.grpc_endpoint}\n"
        f"ACCESS_TOKEN_FILE_PATH={api.platform.token_file}\n"
    )
    script = "".join(re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs" / "api.md").read_text(), re.DOTALL))
    folders = [str(Path(require_tool(name)).parent) for name in ("curl", "grpcurl")]
    environment = clean_environment(PATH=os.pathsep.join([*folders, os.environ["PATH"]]))
    run = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    # Both creations and both removals.
    assert len(re.findall(r'"succeeded": ?\[\s*\{', run.stdout)) == 4
