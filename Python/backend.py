"""scikit-build-core's build, with auditwheel after it, so that a wheel holds its libraries."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

REPAIRS = sys.platform == "linux"


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    tools = ["auditwheel>=6", "patchelf"] if REPAIRS else []
    return [*build.get_requires_for_build_wheel(config_settings), *tools]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if not REPAIRS:
        return str(build.build_wheel(wheel_directory, config_settings))
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, build.build_wheel(scratch, config_settings))
        repaired = Path(scratch, "repaired")
        command = [sys.executable, "-m", "auditwheel", "repair", "-w", str(repaired), str(plain)]
        subprocess.run(command, check=True)
        (wheel,) = repaired.iterdir()
        Path(wheel_directory, wheel.name).write_bytes(wheel.read_bytes())
        return wheel.name
