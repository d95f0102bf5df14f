"""What the names of layers and blocks say about their lines, in the languages that plans commonly come in."""

import re
import unicodedata
from functools import lru_cache


def _words(stems: str, whole: str = "", anywhere: str = "") -> re.Pattern[str]:
    """Matches words that begin with one of `stems`, or are one of `whole`, and text with one of `anywhere` in it."""
    choices = [rf"\b{stem}" for stem in stems.split()] + [rf"\b{word}\b" for word in whole.split()] + anywhere.split()
    return re.compile(unicodedata.normalize("NFKD", "|".join(choices)))


WALL = _words(
    "partition cloison pared parede paret tabique tramezz murat mauer muur vagg vegg væg sein scian stena steny stien "
    "duvar dinding tuong стен стін перегород τοιχ",
    "murs? muros? muri muren zed zdi zid fal falak",
    r"walls?\b walling wand\b wande\b wanden\b 墙 牆 壁 벽 جدار קיר",
)
COLUMN = _words("column colonn colun pillar pilar pilastr poteau stutze saule kolom колонн", "cols?", "柱")
WINDOW = _words("window glaz fenetre ventana finestr janela okn kozijn окн", "wind? ramen", "fenster 窗 窓")
_OTHER_THINGS = _words(
    "door porte puerta porta deur drzwi двер swing furn mobil meuble mueble mobel arred мебел equip fixture sanit "
    "plumb appliance cabinet casework lamp light elec outlet socket stair escal trepp лестн hatch patt schraff hachur "
    "dimension bemass размер text anno label symbol title defpoints viewport grid achs tile ceiling roof landscap "
    "plant demol",
    "dims? cotas? cotes? tur turen tuer tueren axis axes ejes? tags? iden trees? cars? beds? sofas? chairs? tables? "
    "desks? wc toilet sink demo",
    "门 門 家具 标注",
)
_MATERIALS = {
    "glass": _words("glas glaz curtain vitr verre vidri vetr стекл", anywhere="玻璃"),
    "concrete": _words("concret hormigon calcestruzz бетон", "conc rc", "beton 混凝土"),
    "brick": _words("brick masonry brique ladrillo matton ziegel mauerwerk кирпич", anywhere="砖"),
    "plasterboard": _words("plasterboard drywall gyp gips placo pladur cartongesso trockenbau", "studs?"),
    "wood": _words("wood timber holz madera legno", "bois"),
    "metal": _words("metal steel acier acero", "stahl"),
    "marble": _words("marble marbre marmo"),
}


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    """The name's words, in lower case and without accents: "A_AußenWände2" is "a aussen wande"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", unicodedata.normalize("NFC", name))
    letters = unicodedata.normalize("NFKD", spaced.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def says(pattern: re.Pattern[str], *names: str) -> bool:
    return any(pattern.search(_plain(name)) for name in names)


def is_clutter(*names: str) -> bool:
    """Whether one of the names is that of doors, windows, furniture, annotation or the like."""
    return says(_OTHER_THINGS, *names) or says(WINDOW, *names)


def material_in(*names: str) -> str:
    """The material that the names mention, or an empty string."""
    if says(WINDOW, *names) and not says(WALL, *names):
        return "glass"
    return next((material for material, pattern in _MATERIALS.items() if says(pattern, *names)), "")
