"""A message for the user, from a process that has no terminal. The next hook passes it on."""

from team_pitfalls.state.folder import State

_WAITING = "notice"
_LAST = "notice.last"


def leave_notice_once(state: State, message: str) -> None:
    """Store a message, unless it repeats the last one. An empty message clears the notice."""
    if message != state.read(_LAST):
        state.write(_LAST, message)
        state.write(_WAITING, message)


def take_notice(state: State) -> str:
    """Return the waiting message, if there is one, and delete it."""
    message = state.read(_WAITING)
    if message and not state.delete(_WAITING):
        return ""  # Another hook has taken it.
    return message
