"""In a page, as much of the package zstandard as the reader of Tiled maps uses."""

from compression import zstd  # type: ignore[import-not-found]

ZstdError = zstd.ZstdError


class ZstdDecompressor:
    def stream_reader(self, data: bytes) -> "ZstdDecompressor":
        self._data = data
        return self

    def read(self, size: int) -> bytes:
        return zstd.ZstdDecompressor().decompress(self._data, size)
