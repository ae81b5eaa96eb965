"""The root of every error that names something a user can mend."""


class UserError(Exception):
    """Its message names the cause and is shown as it is, without a traceback."""
