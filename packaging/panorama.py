"""Draws assets/panorama.jpg, the headset view's built-in picture: `python packaging/panorama.py`.

It is a round plaza with a gate every 30 degrees, each in its own hue and with its longitude on it. Lengths are in
metres from the viewer's eyes, and angles in degrees.
"""

import colorsys
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import map_coordinates

OUT = Path(__file__).resolve().parents[1] / "assets" / "panorama.jpg"
SAVED_PX = 4096
WIDTH_PX = 6144  # drawn larger than it is saved, to smooth the edges
PX_PER_DEG = WIDTH_PX / 360
STRIPS = 24
FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")
EYE_M = 1.7
PLAZA_M = 9.0
GATES_DEG = range(-180, 180, 30)
SUN_DEG = (45.0, 33.0)
HAZE = np.array((232, 222, 214))
CREAM = np.array((250, 243, 226))
DARK = np.array((38, 44, 62))
random = np.random.default_rng(7)
LATTICE = random.random((256, 256))


def hue(longitude: float, saturation: float = 0.68, value: float = 0.88) -> np.ndarray:
    return 255 * np.array(colorsys.hsv_to_rgb(longitude / 360 % 1, saturation, value))


def mixed(start: ArrayLike, end: ArrayLike, fraction: ArrayLike) -> np.ndarray:
    return start + np.clip(fraction, 0, 1)[..., None] * np.subtract(end, start)


def noise(x: np.ndarray, y: np.ndarray, octaves: int, roughness: float = 0.55) -> np.ndarray:
    """Fractal noise about 0.5, with features from a size of 1 down."""
    total = np.zeros(x.shape)
    for octave in range(octaves):
        total += roughness**octave * map_coordinates(LATTICE, (x, y), order=1, mode="grid-wrap")
        x, y = 1.6 * x + 1.2 * y + 17, 1.6 * y - 1.2 * x + 5
    return total * (1 - roughness) / (1 - roughness**octaves)


def sky(longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
    up, level, around = np.sin(np.radians(latitude)), np.cos(np.radians(latitude)), np.radians(longitude)
    colour = mixed(mixed(HAZE, (120, 178, 232), up * 3.2), (34, 92, 190), (up - 0.2) * 1.2)
    sun_around, sun_up = np.radians(SUN_DEG)
    towards_sun = up * np.sin(sun_up) + level * np.cos(sun_up) * np.cos(around - sun_around)
    from_sun = np.degrees(np.arccos(towards_sun.clip(-1, 1)))
    colour = mixed(colour, (255, 246, 214), 1.25 * np.exp(-from_sun / 13))
    x, y = (2.6 * level / (up + 0.22) * part(around) for part in (np.cos, np.sin))
    cover = noise(x, y, 7)
    cloud = mixed((255, 253, 250), (186, 196, 220), (cover - 0.58) * 5)
    colour = mixed(colour, cloud, ((cover - 0.53) * 11).clip(0, 1) * (up * 5).clip(0, 0.95))
    colour = mixed(colour, (255, 255, 248), (3 - from_sun) * 3)
    for seed, (height, rock) in enumerate((((25, (128, 146, 186))), (14, (84, 124, 134)))):
        x, y = 3 * np.cos(around) + 40 * seed, 3 * np.sin(around)
        ridge = height * (2.2 * noise(x[:1], y[:1], 8) - 0.35)
        if (latitude < ridge).any():
            grain = noise(7 * x + latitude / 4, 7 * y + latitude / 5, 5, 0.7)
            face = mixed(np.multiply(rock, 0.72), np.multiply(rock, 1.2), 2 * grain - 0.5)
            face = mixed(face, (246, 248, 255), (latitude - 19 + 22 * (grain - 0.5)) * 1.5)
            colour = mixed(colour, mixed(face, HAZE, 0.6 - latitude / 20), latitude < ridge)
    return colour


def ground(longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
    """Rings of paving, with a coloured path to each gate and a star under the feet, and grass beyond."""
    radius = EYE_M / np.tan(np.radians(-latitude))
    x, y = radius * np.cos(np.radians(longitude)), radius * np.sin(np.radians(longitude))
    ring, outwards = np.divmod(radius / 0.3, 1)
    stone, along = np.divmod((longitude / 360 + 0.5) * 12 * (1 + ring // 1.5) + ring / 2, 1)
    shade = LATTICE[ring.astype(int) % 256, stone.astype(int) % 256]
    colour = mixed((186, 168, 146), (236, 224, 202), shade)
    gate = np.round(longitude / 30).astype(int)
    aside = np.abs(longitude - 30 * gate)
    hues = np.array([hue(30 * number, 0.6, 0.85) for number in range(12)])[gate % 12]
    colour = mixed(colour, (92, 80, 72), 0.75 * ((outwards < 0.09) | (along < 0.06)))
    off_path = radius * np.sin(np.radians(aside))
    chevrons = (radius + 1.2 * off_path) % 0.5 < 0.12
    colour = mixed(colour, mixed(hues, CREAM, chevrons), off_path < 0.11 + 0.035 * radius)
    colour = mixed(colour, DARK, np.abs(off_path - 0.11 - 0.035 * radius) < 0.014)
    star = mixed(CREAM * 0.9, hues * np.where(longitude > 30 * gate, 1, 0.75)[..., None], radius < 1.15 - aside / 22)
    mosaic = mixed(star, DARK, 0.4 * ((x % 0.08 < 0.01) | (y % 0.08 < 0.01)))
    colour = mixed(colour, mixed(mosaic, DARK * 1.6, radius > 1.23), radius < 1.28)
    grain = noise(6 * x, 6 * y, 4, 0.8)
    colour = mixed(colour, (78, 132, 66), radius > PLAZA_M) * (0.82 + 0.36 * grain)[..., None]
    return mixed(colour, HAZE, (radius / 300).clip(0, 0.5))


def land_and_sky() -> Image.Image:
    longitudes = (np.arange(WIDTH_PX) + 0.5) / PX_PER_DEG - 180
    latitudes = 90 - (np.arange(WIDTH_PX // 2) + 0.5) / PX_PER_DEG
    strips = []
    for rows in np.split(latitudes, STRIPS):
        paint = sky if rows[0] > 0 else ground
        strips.append(paint(*np.meshgrid(longitudes, rows)).clip(0, 255).astype(np.uint8))
    return Image.fromarray(np.concatenate(strips))


class Canvas:
    """Draws in longitude and latitude, and again a turn to each side, so that the seam does not show."""

    def __init__(self, image: Image.Image) -> None:
        self._draw = ImageDraw.Draw(image)

    def _copies(self, longitude: ArrayLike, latitude: ArrayLike) -> list[list[float]]:
        points = np.stack(np.broadcast_arrays(np.add(longitude, 180), np.subtract(90, latitude)), -1)
        return [(np.add(points, (turn, 0)) * PX_PER_DEG).ravel().tolist() for turn in (-360, 0, 360)]

    def shape(self, longitude: ArrayLike, latitude: ArrayLike, colour: np.ndarray) -> None:
        for points in self._copies(longitude, latitude):
            self._draw.polygon(points, _ink(colour))

    def line(self, longitude: ArrayLike, latitude: ArrayLike, colour: np.ndarray, width_deg: float) -> None:
        for points in self._copies(longitude, latitude):
            self._draw.line(points, _ink(colour), round(width_deg * PX_PER_DEG))

    def box(self, left: float, bottom: float, width: float, height: float, colour: np.ndarray) -> None:
        self.shape(left + width * np.array((0, 1, 1, 0)), bottom + height * np.array((0, 0, 1, 1)), colour)

    def disc(self, longitude: float, latitude: float, radius: float, colour: np.ndarray) -> None:
        turn = np.linspace(0, 2 * np.pi, 24)
        self.shape(longitude + radius * np.cos(turn), latitude + radius * np.sin(turn), colour)

    def words(self, longitude: float, latitude: float, text: str, size_deg: float, colour: np.ndarray) -> None:
        font = ImageFont.truetype(FONT, size_deg * PX_PER_DEG)
        for x, y in self._copies(longitude, latitude):
            self._draw.text((x, y), text, _ink(colour), font, anchor="mm")


def _ink(colour: np.ndarray) -> tuple[int, ...]:
    return tuple(colour.clip(0, 255).astype(int).tolist())


def towers(canvas: Canvas) -> None:
    """Three ranks of them, whose windows are the finer the farther they stand."""
    for count, tallest, window, haze in ((90, 17, 0.45, 0.45), (60, 15, 0.8, 0.22), (36, 12, 1.3, 0.0)):
        for left in random.uniform(-180, 180, count):
            columns = random.integers(4, 8)
            floors = int(tallest * random.uniform(0.45, 1.1) * (1 + 0.35 * np.cos(np.radians(2 * left))) / window)
            wall = mixed(hue(left + random.normal(0, 50), random.uniform(0.1, 0.4), random.uniform(0.6, 1)), HAZE, haze)
            width, height = (columns + 0.4) * window, (floors + 0.6) * window
            canvas.box(left, -1, width, height, wall)
            canvas.box(left + width, -1, 0.18 * width, height, 0.68 * wall)
            canvas.box(left - 0.1 * window, height - 1, 1.18 * width + 0.2 * window, 0.3 * window, 0.5 * wall)
            for column, floor in np.ndindex(columns, floors):
                glass = mixed(np.array((255, 226, 140)) if random.random() < 0.18 else DARK * 1.3, HAZE, haze)
                canvas.box(
                    left + (column + 0.4) * window, (floor + 0.3) * window - 1, 0.58 * window, 0.6 * window, glass
                )


def trees(canvas: Canvas) -> None:
    for longitude in np.add(GATES_DEG, 15):
        canvas.box(longitude - 0.35, -9, 0.7, 8, np.array((84, 60, 44)))
        for right, up in random.normal(0, 1, (700, 2)):
            if np.hypot(right, up) < 2:
                green = mixed((30, 84, 48), (150, 196, 84), 0.4 + 0.17 * (up + right) + random.normal(0, 0.16))
                canvas.disc(longitude + 2.1 * right, 0.5 + 2.1 * up, random.uniform(0.25, 0.55), green)


def gates(canvas: Canvas) -> None:
    foot = -np.degrees(np.arctan(EYE_M / PLAZA_M))
    for longitude in GATES_DEG:
        colour = hue(longitude)
        for post in (-6.6, 5.2):
            for band, bottom in enumerate(np.arange(foot, 6, 1.2)):
                canvas.box(longitude + post, bottom, 1.4, 1.2, CREAM if band % 2 else colour)
        canvas.box(longitude - 8, 4.6, 16, 7.4, DARK)
        canvas.box(longitude - 7.6, 5, 15.2, 6.6, CREAM)
        canvas.shape(longitude + np.array((-9, 0, 9)), (12, 15.5, 12), colour)
        name = f"{abs(longitude)}°" if abs(longitude) in (0, 180) else f"{longitude}°".replace("-", "−")
        canvas.words(longitude, 8.3, name, 4.2, DARK)


def bunting(canvas: Canvas) -> None:
    """Rings of flags overhead, so that there is detail towards the zenith too."""
    for latitude, flags in ((43, 84), (60, 60), (75, 36)):
        edges = np.linspace(-180, 180, flags + 1)
        heights = latitude - 2.5 * np.abs(np.sin(np.radians(6 * edges)))
        canvas.line(edges, heights, DARK, 0.2)
        for number in range(flags):
            (left, right), (first, second) = edges[number : number + 2], heights[number : number + 2]
            corners = (left, right, (left + right) / 2), (first, second, (first + second) / 2 - 3.4)
            canvas.shape(*corners, CREAM if number % 2 else hue(left))
    for longitude in GATES_DEG:
        canvas.line(longitude, (15.5, 90), DARK, 0.16)


def balloons(canvas: Canvas) -> None:
    down = np.linspace(0, 1, 40)
    outline = np.sin(np.pi * (0.95 * down) ** 0.72) ** 0.8
    drop = 1.25 * (1 - np.cos(np.pi * down**0.85))
    for longitude in np.arange(-165, 180, 60) + random.uniform(-4, 4, 6):
        top, radius = random.uniform(32, 37), random.uniform(2.8, 4.6)
        seams = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 10))
        for gore in range(len(seams) - 1):
            sides = np.concatenate((seams[gore] * outline, seams[gore + 1] * outline[::-1]))
            colour = (CREAM if gore % 2 else hue(longitude, 0.8, 0.95)) * (0.76 + 0.03 * gore)
            canvas.shape(longitude + 1.1 * radius * sides, top - radius * np.concatenate((drop, drop[::-1])), colour)
        for side in (-1, 1):
            canvas.line(
                longitude + side * radius * np.array((0.18, 0.12)), top - radius * np.array((2.5, 2.75)), DARK, 0.1
            )
        canvas.box(longitude - 0.15 * radius, top - 3 * radius, 0.3 * radius, 0.25 * radius, np.array((120, 80, 48)))


def main() -> None:
    image = land_and_sky()
    canvas = Canvas(image)
    for draw in (balloons, towers, trees, gates, bunting):
        draw(canvas)
    image.resize((SAVED_PX, SAVED_PX // 2), Image.Resampling.LANCZOS).save(OUT, quality=80, optimize=True)


if __name__ == "__main__":
    main()
