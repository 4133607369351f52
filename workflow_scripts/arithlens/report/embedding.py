"""The files that the report holds. They end the page, and are decoded only once they are needed."""

import base64
import gzip
import io
from pathlib import Path
from typing import Any

from PIL import Image, ImageSequence

COMPRESSED_ALREADY = (".png", ".gif", ".webp")


class Embedded(dict[str, str]):
    """Each file in base64, by its name. Text is gzipped first."""

    def add(self, name: str, content: bytes) -> str:
        if not name.endswith(COMPRESSED_ALREADY):
            content = gzip.compress(content, compresslevel=6, mtime=0)
        self[name] = base64.b64encode(content).decode()
        return name

    def add_picture(self, path: Path) -> dict[str, Any]:
        """Add a figure's own file and, since a GIF cannot be paused, each frame of one.

        With the size known, the page does not shift as it loads, and a link lands where it should.
        """
        name, frames = self.add(f"figures/{path.name}", path.read_bytes()), []
        with Image.open(path) as image:
            if path.suffix == ".gif":
                for index, frame in enumerate(ImageSequence.Iterator(image)):
                    frame.convert("RGB").save(buffer := io.BytesIO(), "webp", quality=85, method=2)
                    frames.append(self.add(f"{name}/{index}.webp", buffer.getvalue()))
            return {"file": name, "frames": frames, "size": image.size}
