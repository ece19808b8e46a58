"""How a client talks to a hook: the events that it sends, and the replies that it takes."""

from abc import ABC, abstractmethod

from team_pitfalls.agents.clients.event import Event, Reply
from team_pitfalls.base.json_object import Json


class HookProtocol(ABC):
    """Translates between a client's JSON and our `Event` and `Reply`."""

    # The kinds of event at which the client drops the context in our reply.
    drops_context_on: tuple[str, ...] = ()
    # Whether it asks for the pre-check again for each request or turn.
    repeats_start_event = False
    # Whether its start hook and its prompt hook may run at the same time.
    start_races_with_prompt = False
    # The field of its stop event that holds the agent's final answer, if there is one.
    answer_field: str | None = None
    # Whether it can ask the user before a tool call, and denies the call if nobody is there.
    can_ask = False
    # The environment variable that holds the conversation's id in the agent's shell.
    session_variable: str | None = None
    # Whether a conversation can begin without a start hook whose reply reaches the model.
    may_skip_the_start = False

    @abstractmethod
    def read_event(self, payload: Json) -> Event | None:
        """The event; None for one that is of no concern. Raises one of `JSON_SHAPE_ERRORS`."""

    @abstractmethod
    def write_reply(self, reply: Reply, event: Event | None) -> Json:
        """A reply as the client takes it. With no event, there is only a notice."""

    def delivers_context(self, event: Event) -> bool:
        """Whether context in the reply to an event reaches the model."""
        return event.kind not in self.drops_context_on

    def find_other_sender(self, payload: Json) -> str | None:
        """Name the client that sent a payload, if it is another that also runs this one's hooks."""
        return None

    # `doctor` plays the client's side of the conversation with these two.

    @abstractmethod
    def write_event(self, event: Event) -> Json:
        """The payload for a start, a prompt, or a command that is about to run."""

    @abstractmethod
    def read_reply(self, answer: Json) -> Reply:
        """What the client would make of a hook's answer."""
