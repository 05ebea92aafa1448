from django import template

from workflows.importing.kinds import KINDS, UploadKind

register = template.Library()


@register.simple_tag
def starting_kinds() -> dict[str, UploadKind]:
    return {name: kind for name, kind in KINDS.items() if kind.starts_a_project}
