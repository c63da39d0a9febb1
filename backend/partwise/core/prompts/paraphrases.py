"""Roundabout ways of saying things, put in the words of the vocabulary."""

import re

_THE = "(?:(?:the|a|an|my|our|your|its) )?"
_BESIDE = f"(?:to go |to sit |to stand )?(?:beside|next to|by|alongside|at the side of) {_THE}"
_FLOOR = f"{_THE}(?:floor|ground)"
_BACK = "back(?:rest)?"
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_LENGTH = f"{_NUMBER} (?:[a-z]+ )?"
_BARS = "(?:rails|bars|slats|boards|planks|rungs)"
# Each is applied in turn, to whole words. Numbers are digits by now. A third pattern must also be found.
_PARAPHRASES = [
    # Sides
    ("(?:from )?(?:side to side|left to right|edge to edge|arm to arm)", "wide"),
    ("(?:from )?(?:front to back|back to front)", "deep"),
    ("(?:from )?end to end", "long"),
    (f"(?:from )?(?:top to bottom|(?:floor|bottom) to {_THE}top)", "high"),
    (rf"({_LENGTH})(?:sides|a side|each side|on each side|per side)", r"\1wide"),
    (r"(?<![.])([3-9]) (?:high|tall)(?= [,.]|$)", r"\1 shelves", "shel|book"),
    ("(knee|waist|hip|chest|shoulder|head|standing) (?:high|height|level)", r"\1 height"),
    (f"(?:close|near|low) (?:to )?{_FLOOR}", "low"),
    # Places
    (f"{_BESIDE}bed", "bedside"),
    (f"{_BESIDE}(?:sofa|couch|settee|armchair|chair)", "sofa side"),
    (f"(?:to go |to sit )?in front of {_THE}(?:sofa|couch|settee)", "living room"),
    (f"(?:to go |to sit )?behind {_THE}(?:sofa|couch|settee)", "hall"),
    ("(?:you can |i can |to |for )stand(?:ing)? (?:at|around)", "standing height"),
    (r"(?:family|party|group) of (?=\d)", "for "),
    # Parts
    (f"(?:somewhere|something|a place) (?:to rest|to put|for) {_THE}(?:arms|elbows)(?: on)?", "arms"),
    (f"(?:nowhere|nothing) (?:to rest|to put|for) {_THE}(?:arms|elbows)(?: on)?", "no arms"),
    ("(?:somewhere|something) to lean (?:back )?(?:on|against)", "a back"),
    ("(?:nowhere|nothing) to lean (?:back )?(?:on|against)", "no back"),
    ("(?:you can|to) lean (?:back )?(?:on|against|in)", "with a back"),
    ("(?:side arms|arms? (?:on|at) (?:each|either|both|the) sides?)", "arms"),
    (f"{_BARS} (?:running |going )?across (?:{_THE}{_BACK})?", "ladder back "),
    (f"{_BARS} (?:running |going )?(?:up and down|down) (?:{_THE}{_BACK})?", "slat back "),
    (f"(horizontal|vertical|upright) ((?:[a-z]+ )?){_BARS}", r"\2\1 slats"),
    (f"(?:1|single) piece ({_BACK})", r"solid \1"),
    ("(?:a |1 )?posts? (?:at|in|on) (?:each|every|all 4|the) corners?", "4 poster"),
    ("(?:a |1 )?legs? (?:at|in|on) (?:each|every|all 4|the) corners?", "4 legs"),
    ("5 (?:leg|legged|spoke|spoked|star|pronged|point|arm) ((?:[a-z]+ )?)base", r"\1 5 star base"),
    (f"(?:directly |flat |straight |right )?on {_FLOOR}", "on a plinth", "sofa|couch|bed|cabinet|wardrobe"),
    ("(?:on|at|to) (?:1|the left|the right|the|its) (?:side|end)", ""),
    ("cross (?:slatted|railed|barred)", "ladder"),
    ("(?:shade|tone|hue) of", ""),
    ("armchair(?= (?:without|with no) arm)", "easy chair"),
    ("(red|black|blue|green|yellow|grey|gray|brown|pink)d?ish", r"\1"),
    ("stacked (beds?)", r"bunk \1"),
    ("(corner|shaped) 1(?= [,.]|$)", r"\1"),
    # A seat that is no part of anything else
    (r"seat(?= .*\bfor [2-9])", "bench", "^(?!.*(?:sofa|couch|settee|table|bench|love|stool|chair))"),
    (f"seat(?= .*(?:without|no) {_THE}{_BACK})", "stool", "^(?!.*(?:sofa|couch|bench|stool|chair))"),
]


def plainly(words: list[str]) -> list[str]:
    text = " ".join(words)
    for pattern, replacement, *contexts in _PARAPHRASES:
        if all(re.search(context, text) for context in contexts):
            text = re.sub(rf"\b(?:{pattern})(?:(?<= )|\b)", replacement, text)
    return re.sub(rf"\bradius (?:of |: )?({_NUMBER})|\b({_NUMBER})( [a-z]+)? radius", _diameter, text).split()


def _diameter(match: re.Match[str]) -> str:
    return f"diameter {2 * float(match[1] or match[2]):g}{match[3] or ''}"
