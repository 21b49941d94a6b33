"""Where an image lies in an atlas, and the way from its coordinates to the page's."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Region:
    """An image's place on a page. Lengths are pixels; y and v run down from the page's top left corner."""

    page: int
    """The page's number."""
    x: int
    y: int
    size: tuple[int, int]
    """Of what was kept of the image after trimming, upright."""
    rotated: bool
    """Whether it is stored turned a quarter clockwise."""
    offset: tuple[int, int]
    """Where the kept part lies in the source image."""
    source_size: tuple[int, int]
    page_size: tuple[int, int]

    @property
    def rect(self) -> tuple[int, int, int, int]:
        """The x, y, width and height that it covers on the page, without padding."""
        width, height = self.size[::-1] if self.rotated else self.size
        return self.x, self.y, width, height

    @property
    def uv_rect(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of `rect`, from 0 to 1 across the page."""
        x, y, width, height = self.rect
        across, down = self.page_size
        return x / across, y / down, (x + width) / across, (y + height) / down

    @property
    def uvs(self) -> tuple[tuple[float, float], ...]:
        """(u, v) for the upright image's top left, top right, bottom right and bottom left corners."""
        left, top, right, bottom = self.uv_rect
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        return corners[1:] + corners[:1] if self.rotated else corners

    def map_point(self, x: Any, y: Any) -> tuple[Any, Any]:
        """A point of the source image as a point of the page, in pixels. Arrays work too.

        A point in a margin that was trimmed off lands outside `rect`.
        """
        across, down = x - self.offset[0], y - self.offset[1]
        if self.rotated:
            across, down = self.size[1] - down, across
        return self.x + across, self.y + down

    def map_uv(self, u: Any, v: Any) -> tuple[Any, Any]:
        """0-1 coordinates of the untrimmed source image as 0-1 coordinates of the page. Arrays work too."""
        x, y = self.map_point(u * self.source_size[0], v * self.source_size[1])
        return x / self.page_size[0], y / self.page_size[1]

    def map_rect(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float] | None:
        """A pixel rectangle of the source image as x, y, width and height on the page.

        It is cut to the part that was kept, so it never covers a neighbour; None if nothing of it was.
        """
        left, top = max(x, self.offset[0]), max(y, self.offset[1])
        right = min(x + width, self.offset[0] + self.size[0])
        bottom = min(y + height, self.offset[1] + self.size[1])
        if right <= left or bottom <= top:
            return None
        if self.rotated:
            return (*self.map_point(left, bottom), bottom - top, right - left)
        return (*self.map_point(left, top), right - left, bottom - top)
