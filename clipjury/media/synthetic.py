"""Cartoon street scenes of the paper's four classes, so that the demo needs no footage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import cos, pi, sin
from pathlib import Path
from random import Random

import av
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageDraw, ImageFont

from clipjury.errors import ClipjuryError

WIDTH, HEIGHT, FPS = 480, 270, 20
_KERB_Y = 132

_SHIRTS = ["#c8453b", "#2f6db5", "#e3b23c", "#3f9560", "#8558a8", "#e07b39", "#ece8de", "#2aa5b0"]
_TROUSERS = ["#26304a", "#3a3a3e", "#4d3b2c", "#34506e"]
_SKINS = ["#f0c8a0", "#d9a066", "#a86b3c", "#6f4426"]
_SKIES = ["#9fcdf0", "#c9d4dc", "#f3c9a0", "#7f9fd0", "#d8e8ee", "#b9a8cc"]
_WALLS = ["#c9b79c", "#b5735c", "#9aa5ad", "#dcd3c0", "#8d8578", "#c79a6b", "#7d8f8a"]
_GROUNDS = ["#8c8c90", "#a9a294", "#b8b0a0", "#7c828a", "#a08f80"]

# Draws the people of a scene as they are some seconds into it.
Scene = Callable[[Image.Image, float], None]


@dataclass(frozen=True)
class _Person:
    x: float
    y: float  # of the feet
    height: float
    phase: float
    shirt: str
    trousers: str
    skin: str

    @classmethod
    def at(cls, x: float, y: float, random: Random, zoom: float = 1) -> "_Person":
        height = zoom * (26 + (y - _KERB_Y) * 0.27) * random.uniform(0.9, 1.1)
        colours = (random.choice(palette) for palette in (_SHIRTS, _TROUSERS, _SKINS))
        return cls(x, y, height, random.uniform(0, 2 * pi), *colours)

    def draw(
        self,
        pen: ImageDraw.ImageDraw,
        x: float,
        legs: Sequence[float] = (-0.12, 0.12),
        arms: Sequence[float] = (-0.3, 0.3),
        lean: float = 0,
        jump: float = 0,
    ) -> None:
        """A limb's angle is in radians from hanging down, positive to the right."""
        h = self.height
        hip = (x, self.y - jump - 0.43 * h)
        neck = (x + 0.36 * h * sin(lean), hip[1] - 0.36 * h * cos(lean))
        for angle in legs:
            foot = (x + 0.43 * h * sin(angle), hip[1] + 0.43 * h * cos(angle))
            pen.line((hip, foot), self.trousers, round(h / 10))
        pen.line((hip, neck), self.shirt, round(h / 5))
        for angle in arms:
            hand = (neck[0] + 0.38 * h * sin(angle), neck[1] + 0.04 * h + 0.38 * h * cos(angle))
            pen.line(((neck[0], neck[1] + 0.04 * h), hand), self.shirt, round(h / 13))
        pen.circle((neck[0] + 0.1 * h * sin(lean), neck[1] - 0.1 * h), 0.1 * h, self.skin)


def _crowd(random: Random, count: int) -> list[_Person]:
    """From the back to the front, which is the order to draw them in."""
    depths = sorted(random.uniform(_KERB_Y + 12, HEIGHT - 4) for _ in range(count))
    return [_Person.at(random.uniform(5, WIDTH - 5), y, random) for y in depths]


def _passers_by(random: Random) -> Scene:
    walkers = [(p, random.choice((-1, 1))) for p in _crowd(random, random.randint(3, 6))]

    def draw(picture: Image.Image, time_s: float) -> None:
        pen = ImageDraw.Draw(picture)
        for person, heading in walkers:
            x = (person.x + heading * person.height * 0.6 * time_s + 15) % (WIDTH + 30) - 15
            swing = 0.38 * sin(5 * time_s + person.phase)
            person.draw(pen, x, (swing, -swing), (-swing, swing))

    return draw


def _calm_crowd(random: Random) -> Scene:
    crowd = _crowd(random, random.randint(70, 95))
    banners = {p: random.choice(_SHIRTS[:2] + _SHIRTS[3:5]) for p in random.sample(crowd, 7)}
    pace = random.uniform(-7, 7)

    def draw(picture: Image.Image, time_s: float) -> None:
        pen = ImageDraw.Draw(picture)
        for person in crowd:
            x, h = (person.x + pace * time_s + 20) % (WIDTH + 40) - 20, person.height
            sway = sin(1.5 * time_s + person.phase)
            if person in banners:
                top = person.y - 1.9 * h + 2 * sway
                pen.line((x, person.y - h / 2, x, top), "#4d3b2c", 2)
                pen.rectangle((x - 0.6 * h, top, x + 0.6 * h, top + 0.55 * h), "white", "#555555")
                for reach, y in ((0.46 * h, top + 0.18 * h), (0.3 * h, top + 0.38 * h)):
                    pen.line((x - reach, y, x + reach, y), banners[person], round(h / 10))
            person.draw(pen, x, lean=0.04 * sway)

    return draw


def _violent_crowd(random: Random) -> Scene:
    crowd = _crowd(random, random.randint(45, 60))
    fires = [
        (random.uniform(left, left + 150), random.uniform(165, 235)) for left in (45, WIDTH - 195)
    ]
    throws = [(p, random.choice((-1, 1)) * random.uniform(90, 200)) for p in crowd[::4]]

    def draw(picture: Image.Image, time_s: float) -> None:
        pen, haze = ImageDraw.Draw(picture), ImageDraw.Draw(picture, "RGBA")
        for person in crowd:
            run, beat = 1.8 * time_s + person.phase, sin(11 * time_s + 3 * person.phase)
            arms = (2.4 + 0.6 * beat, -2.2 + 0.7 * beat)
            legs = (0.7 * beat, -0.7 * beat)
            person.draw(pen, person.x + 38 * sin(run), legs, arms, 0.45 * cos(run), 5 * abs(beat))
        for x, y in fires:
            for puff in range(7):
                age = (0.45 * time_s + puff / 7) % 1
                centre = (x + 45 * age * sin(puff + x), y - 25 - 170 * age)
                haze.circle(centre, 13 + 36 * age, (38, 36, 38, round(215 * (1 - age * age))))
            for colour, size in (("#e8481c", 1), ("#ffc933", 0.55)):
                for tongue in (-1, 0, 1):
                    foot = x + 11 * size * tongue
                    flare = size * (42 - 10 * abs(tongue) + 10 * sin(17 * time_s + 2 * tongue + x))
                    pen.polygon((foot - 11 * size, y, foot, y - flare, foot + 11 * size, y), colour)
        for person, reach in throws:
            flown = (0.8 * time_s + person.phase) % 1
            y = person.y - person.height - 380 * flown * (1 - flown)
            pen.regular_polygon((person.x + reach * flown, y, 4), 4, 400 * flown, "#5a2a1c")

    return draw


def _fight(random: Random) -> Scene:
    centre_x, y = random.uniform(130, WIDTH - 130), random.uniform(215, 255)
    fighters = [
        (_Person.at(centre_x + offset, y + depth, random, zoom=1.7), facing)
        for offset, depth, facing in ((52, -9, -1), (-25, 0, 1), (25, 2, -1))
    ][random.choice((0, 1, 1)) :]
    tempo = random.uniform(6, 8)

    def draw(picture: Image.Image, time_s: float) -> None:
        pen = ImageDraw.Draw(picture)
        drift = 30 * sin(1.1 * time_s)
        for person, facing in fighters:
            # One side strikes as the other reels; every other blow is a kick.
            blow = facing * sin(tempo * time_s)
            kick = max(blow, 0) * (int(tempo * time_s / (2 * pi) + person.phase) % 2)
            legs = (-0.4 * facing, facing * (0.4 + 1.2 * kick))
            arms = (facing * (1.9 - 0.5 * blow), facing * (1.1 + 0.7 * blow))
            lean = facing * (0.42 * blow - 0.7 * kick)
            person.draw(pen, person.x + drift + 9 * facing * blow, legs, arms, lean)
        if abs(blow := sin(tempo * time_s)) > 0.7:
            hit_x, hit_y = centre_x + drift + 30 * blow, y - 0.78 * fighters[-1][0].height
            rays = ((n * pi / 6, 5 if n % 2 else 14) for n in range(12))
            pen.polygon([(hit_x + r * cos(a), hit_y + r * sin(a)) for a, r in rays], "#ffe14d")

    return draw


SCENES = {"N": _passers_by, "LPG": _calm_crowd, "LVG": _violent_crowd, "F": _fight}


def _street(random: Random) -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT), random.choice(_SKIES))
    pen = ImageDraw.Draw(picture)
    left = -random.randint(0, 40)
    while left < WIDTH:
        right, top = left + random.randint(50, 110), random.randint(12, 85)
        pen.rectangle((left, top, right, _KERB_Y), random.choice(_WALLS))
        glass, spacing = random.choice(("#4a5866", "#e9e2c4", "#6f8ba3")), random.randint(15, 22)
        for x in range(left + 8, right - 12, spacing):
            for y in range(top + 8, _KERB_Y - 18, 20):
                pen.rectangle((x, y, x + 7, y + 10), glass)
        left = right + random.choice((1, 1, 12, 35))
    pen.rectangle((0, _KERB_Y, WIDTH, HEIGHT), random.choice(_GROUNDS))
    pen.rectangle((0, _KERB_Y, WIDTH, _KERB_Y + 9), "#c4c0b8")
    if random.random() < 0.5:  # a road
        y = random.randint(190, 225)
        for x in range(-random.randint(0, 40), WIDTH, 70):
            pen.rectangle((x, y, x + 34, y + 3), "#e6e3da")
    else:  # a paved square
        vanishing_x = random.randint(120, WIDTH - 120)
        for x in range(-WIDTH, 2 * WIDTH, 45):
            pen.line((x, _KERB_Y + 10, x + 1.4 * (x - vanishing_x), HEIGHT), "#97948e")
    for x in random.sample(range(15, WIDTH, 45), random.randint(0, 4)):
        pen.line((x, _KERB_Y + 5, x, _KERB_Y - 25), "#54402e", 4)
        pen.circle((x, _KERB_Y - 36), random.randint(14, 20), random.choice(("#4f7f47", "#7a8f3c")))
    return picture


def draw_video(path: Path, scenes: Sequence[tuple[str, int]], seed: int) -> None:
    """Write an MP4 of scenes, each a class and a length in ms, in a street that the seed picks."""
    if unknown := sorted({name for name, _ in scenes} - SCENES.keys()):
        raise ClipjuryError(f"Cannot draw {', '.join(unknown)}: choose from {', '.join(SCENES)}.")
    random = Random(seed)
    street = _street(random)
    caption = Image.new("RGB", (66, 18), "#202020")
    ImageDraw.Draw(caption).text((33, 9), "synthetic", "white", ImageFont.load_default(13), "mm")
    reformatter = VideoReformatter()
    with av.open(f"file:{path}", "w", "mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", FPS, {"preset": "ultrafast", "crf": "25"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        stream.codec_context.gop_size = 2 * FPS
        stream.codec_context.thread_count = 1
        stream.codec_context.colorspace = 6  # BT.601, which the conversion below uses
        index = start_ms = 0
        for name, length_ms in scenes:
            scene = SCENES[name](random)
            while index * 1000 < (start_ms + length_ms) * FPS:
                picture = street.copy()
                scene(picture, index / FPS - start_ms / 1000)
                picture.paste(caption, (WIDTH - caption.width - 5, 5))
                rgb = av.VideoFrame.from_image(picture)
                frame = reformatter.reformat(rgb, format="yuv420p", threads=1)
                frame.pts = index
                container.mux(stream.encode(frame))
                index += 1
            start_ms += length_ms
        container.mux(stream.encode())
