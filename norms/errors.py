class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the way out, and is shown as it is."""
