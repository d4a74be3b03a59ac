"""Compile proto/ into thumbnails/pb/. With --check, only report whether the committed files are fresh."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "thumbnails" / "pb"
# protoc names modules after the proto paths, which would claim the top-level `nvidia` package.
PROTO_PACKAGE = r"(?:nvidia\.omniverse\.[\w.]+?\.v\d\w*|thumbnails\.v1)"


def flatten_imports(code: str) -> str:
    code = re.sub(rf"from {PROTO_PACKAGE} import", "from thumbnails.pb import", code)
    return re.sub(rf"{PROTO_PACKAGE}\.(\w+_pb2)", r"thumbnails.pb.\1", code)


def generate() -> dict[str, str]:
    sources = sorted(str(path.relative_to(ROOT)) for path in (ROOT / "proto").rglob("*.proto"))
    plugins = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as out:
        outputs = [f"--{kind}_out={out}" for kind in ("python", "grpc_python", "pyi")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-Iproto", *outputs]
        command = [*protoc, f"--mypy_grpc_out=quiet,only_sync:{out}", *sources]
        subprocess.run(command, cwd=ROOT, env=os.environ | plugins, check=True)
        return {path.name: flatten_imports(path.read_text()) for path in Path(out).rglob("*_pb2*")}


def main() -> None:
    fresh = generate()
    committed = {path.name: path.read_text() for path in PACKAGE.glob("*_pb2*")}
    stale = sorted(name for name in fresh | committed if fresh.get(name) != committed.get(name))
    if stale and "--check" in sys.argv:
        sys.exit(f"Generated code is stale; run `make generate`: {', '.join(stale)}")
    for name in stale:
        if name in fresh:
            (PACKAGE / name).write_text(fresh[name])
        else:
            (PACKAGE / name).unlink()


if __name__ == "__main__":
    main()
