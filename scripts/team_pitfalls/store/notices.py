"""A message for the user, from a process that has no terminal. The next hook passes it on."""

from team_pitfalls.base.state import State

_WAITING = "notice"
_LAST = "notice.last"


def tell_once(state: State, message: str) -> None:
    """Leave a message, unless it is the same as the last. An empty one says that all is well."""
    if message != state.read(_LAST):
        state.write(_LAST, message)
        state.write(_WAITING, message)


def take_notice(state: State) -> str:
    """The message that waits, which is then gone."""
    message = state.read(_WAITING)
    if message and not state.delete(_WAITING):
        return ""  # another hook has taken it
    return message
