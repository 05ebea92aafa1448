"""How Django code reaches a project's vector space."""

from modelling.spaces import Space, open_space, ready_space
from norms.progress import Progress, silent


def worker_space(name: str, progress: Progress = silent) -> Space:
    return open_space(name, progress)


def web_space(name: str) -> Space | None:
    """The space, if this process can use it without fetching or loading anything heavy."""
    return ready_space(name)
