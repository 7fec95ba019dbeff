"""A tiny side-scroller with a menu, a pause, pits, walls, lives and a frame counter."""

import random

import numpy as np

from fastml.play import Movie

RIGHT, LEFT, START, A = 128, 64, 8, 1
MENU, PLAYING, PAUSED = range(3)
LENGTH = 600
# The bytes of RAM. A position is a page and an offset, as on the NES.
MODE, CLOCK_HIGH, CLOCK_LOW, LEVEL, PAGE, OFFSET, HEIGHT, RISE, LIVES, HELD, NOISE, DYING = range(
    12
)


def obstacle(level, x):
    """Each hundred steps has a pit, a wall or nothing, 24 wide."""
    return "pw.pp"[(x // 100 * (level + 2) + level) % 5] if 60 <= x % 100 < 84 else "."


class Platformer:
    name, checksum, core, frames_per_second = "platformer", "01" * 16, "Python", 60

    def __init__(self):
        self.power_on()

    def power_on(self):
        self.bytes = bytearray(16)

    reset = power_on

    @property
    def ram(self):
        return np.array(self.bytes, np.uint8)

    def state(self):
        return bytes(self.bytes)

    def restore(self, state):
        self.bytes = bytearray(state)

    def step(self, buttons):
        ram = self.bytes
        ram[CLOCK_HIGH], ram[CLOCK_LOW] = divmod(
            (ram[CLOCK_HIGH] * 256 + ram[CLOCK_LOW] + 1) % 2**16, 256
        )
        ram[NOISE] = (ram[NOISE] * 5 + 1 + buttons) % 256
        pressed, ram[HELD] = buttons & ~ram[HELD], buttons
        if pressed & START:
            ram[LIVES] = 3 if ram[MODE] == MENU else ram[LIVES]
            ram[MODE] = PAUSED if ram[MODE] == PLAYING else PLAYING
        if ram[MODE] == PLAYING:
            self.move(buttons, pressed)

    def move(self, buttons, pressed):
        ram = self.bytes
        x = ram[PAGE] * 256 + ram[OFFSET]
        if ram[DYING]:
            ram[DYING] -= 1
            if not ram[DYING]:
                x, ram[LIVES] = 0, ram[LIVES] - 1
                ram[LEVEL], ram[MODE] = (ram[LEVEL], PLAYING) if ram[LIVES] else (0, MENU)
        else:
            ram[RISE] = (
                12
                if pressed & A and not ram[HEIGHT]
                else ram[RISE] - 1
                if ram[RISE] and buttons & A
                else 0
            )
            ram[HEIGHT] = ram[HEIGHT] + 1 if ram[RISE] else max(ram[HEIGHT] - 1, 0)
            wanted = max(x + 2 * bool(buttons & RIGHT) - 2 * bool(buttons & LEFT), 0)
            is_blocked = obstacle(ram[LEVEL], wanted) == "w" != obstacle(ram[LEVEL], x)
            x = x if is_blocked and ram[HEIGHT] < 6 else wanted
            if obstacle(ram[LEVEL], x) == "p" and not ram[HEIGHT]:
                ram[DYING] = 60
            if x >= LENGTH:
                x, ram[LEVEL] = 0, ram[LEVEL] + 1
        ram[PAGE], ram[OFFSET] = divmod(x, 256)

    @property
    def distance(self):
        return self.bytes[LEVEL] * LENGTH + self.bytes[PAGE] * 256 + self.bytes[OFFSET]


def demonstration(frames=700):
    """Scripted: it dawdles, and jumps when an obstacle is near. It ends in the second level."""
    game, generator = Platformer(), random.Random(0)
    inputs = [0] * 20 + [START] * 3 + [0] * 7
    for buttons in inputs:
        game.step(buttons)
    while len(inputs) < frames:
        if obstacle(game.bytes[LEVEL], game.distance % LENGTH + 10) != ".":
            move = [RIGHT | A] * 13 + [RIGHT] * 11
        else:
            dawdles = 10 < game.distance % 100 < 50 and generator.random() < 0.1
            move = [generator.choice([0, 0, LEFT])] * 8 if dawdles else [RIGHT]
        for buttons in move:
            game.step(buttons)
        inputs += move
    return Movie(inputs[:frames], comments=["scripted"])


def distance_of(movie):
    game = Platformer()
    for buttons in movie.buttons.tolist():
        game.step(buttons)
    return game.distance
