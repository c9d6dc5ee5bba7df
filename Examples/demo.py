"""Renders the examples: pvpython demo.py FOLDER [NAME...]"""

import importlib
import sys
from pathlib import Path

from PIL import Image
from sheets import with_few_colors

EXAMPLES = ("overview", "inspection", "fields", "model", "atlas", "transport", "flows", "mobius")
FRAME_MILLISECONDS = 80


def write_picture(picture: Image.Image | list[Image.Image], stem: Path) -> Path:
    """A still as a PNG of 256 colors, or frames as a WebP that loops."""
    if isinstance(picture, list):
        path, (first, *rest) = stem.with_suffix(".webp"), picture
        first.save(path, save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, quality=85)
    else:
        path = stem.with_suffix(".png")
        with_few_colors(picture).save(path, optimize=True)
    return path


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:] or EXAMPLES
    if unknown := set(names) - set(EXAMPLES):
        sys.exit(f"There is no example {', '.join(unknown)}. Choose from: {', '.join(EXAMPLES)}.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        for title, picture in importlib.import_module(name).pictures():
            print(f"Drew {write_picture(picture, folder / title).name}", flush=True)
    print(f"The pictures are in {folder}")


if __name__ == "__main__":
    main()
