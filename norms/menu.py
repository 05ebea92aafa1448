"""A project's menu, in the order of the work. An entry is known by the name of its first page's route."""

from typing import NamedTuple


class MenuGroup(NamedTuple):
    heading: str
    entries: dict[str, str]


NORMS = MenuGroup(
    "Norms and words", {"import": "Import", "words": "New words", "concepts": "Browse the norms", "explore": "Explore"}
)
COLLECT = MenuGroup(
    "Collect",
    {
        "plan": "Plan",
        "design": "Study design",
        "listing": "Listing",
        "coding": "Coding",
        "rounds": "Proposals",
        "blocks": "Blocks",
        "verify": "Verifying",
    },
)
CHECK = MenuGroup("Check", {"quality": "Rater quality", "fitness": "Fitness report"})
PUBLISH = MenuGroup("Publish", {"export": "Export", "releases": "Releases"})
MENU = [
    MenuGroup("", {"project": "Overview"}),
    NORMS,
    COLLECT,
    CHECK,
    PUBLISH,
    MenuGroup("Project", {"people": "Lab members", "history": "History", "project-settings": "Settings"}),
]
LABELS = {route: label for group in MENU for route, label in group.entries.items()}
