"""The spatial relation types of paper 002. A type that is not listed has a direction and no family."""

COMPASS = "east south west north northeast southeast southwest northwest".split()
FAMILIES = {
    "topological": "contains equals touch overlaps intersects traverse disjoint surrounds".split(),
    "directional": [*COMPASS, "center", "front", "behind", "left", "right"],
    "distance": ["distance"],
}
FAMILY_OF = {label: family for family, labels in FAMILIES.items() for label in labels}
SYMMETRIC = frozenset("equals touch overlaps intersects disjoint distance".split())
