"""Go as the rule book has it, on a whole board. It shares no code with the world."""

LETTERS = "abcdefghjklmnopqrst"


def name(point):
    return f"{LETTERS[point[0]]}{point[1] + 1}"


def signs_of(diagram):
    *rows, letters = (line.split() for line in diagram.strip().splitlines())
    return {
        (LETTERS.index(letter), int(row[0]) - 1): sign
        for row in rows
        for letter, sign in zip(letters, row[1:], strict=True)
    }


def stones_of(diagram):
    colours = {"X": "black", "O": "white", "@": "white"}
    return {point: colours[sign] for point, sign in signs_of(diagram).items() if sign in colours}


def neighbours(point):
    x, y = point
    near = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
    return [(x, y) for x, y in near if 0 <= x < 19 and 0 <= y < 19]


def flood(start, is_inside):
    found = [start]
    for point in found:
        found += [near for near in neighbours(point) if near not in found and is_inside(near)]
    return frozenset(found)


def string_at(stones, point):
    return flood(point, lambda near: stones.get(near) == stones[point])


def liberties(stones, point):
    return {near for stone in string_at(stones, point) for near in neighbours(stone)} - set(stones)


def play(stones, point, colour, previous=None):
    """None if it is illegal. Ko: a move may not bring back the previous board."""
    if point in stones:
        return None
    after = {**stones, point: colour}
    for near in neighbours(point):
        if after.get(near, colour) != colour and not liberties(after, near):
            for stone in string_at(after, near):
                del after[stone]
    return after if liberties(after, point) and after != previous else None


def enclosed(space, left=7, bottom=7, outside=()):
    """A diagram of an eye space, such as "..@/...", within white stones and then black ones.

    `outside` lists the white string's outside liberties.
    """
    signs = {
        (left + x, bottom + y): sign
        for y, row in enumerate(reversed(space.split("/")))
        for x, sign in enumerate(row)
    }
    for sign in "@X":
        ring = {(x + i, y + j) for x, y in signs for i in (-1, 0, 1) for j in (-1, 0, 1)}
        signs = {point: sign for point in ring if min(point) >= 0} | signs
        signs |= dict.fromkeys(outside, ".")
    xs, ys = (sorted(set(axis)) for axis in zip(*signs, strict=True))
    rows = [f"{y + 1} " + " ".join(signs.get((x, y), "-") for x in xs) for y in reversed(ys)]
    return "\n".join([*rows, " ".join(LETTERS[x] for x in xs)])
