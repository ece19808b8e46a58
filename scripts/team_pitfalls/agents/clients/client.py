"""An agent client, such as Claude Code. Each is one file here, and is named in loader.py."""

from collections.abc import Callable

from team_pitfalls.agents.clients.parts.config import ClientConfig
from team_pitfalls.agents.clients.parts.protocol import HookProtocol
from team_pitfalls.agents.clients.parts.transcripts import Transcripts


class RuleFormat:
    """A client's rule files that can be limited to paths. `export --for` writes them."""

    def __init__(
        self, folder: str, suffix: str, render_front_matter: Callable[[list[str]], str]
    ) -> None:
        self.folder = folder  # This is relative to the project's root.
        self.suffix = suffix
        self.render_front_matter = render_front_matter  # This limits a file to some globs.


class Client:
    """All that is particular to one client, in a part for each job."""

    def __init__(
        self,
        title: str,
        protocol: HookProtocol,
        config: ClientConfig,
        transcripts: Transcripts,
        rule_format: RuleFormat | None = None,
        caveat: str = "",
    ) -> None:
        self.title = title
        self.protocol = protocol  # For the hook.
        self.config = config  # For `install` and `doctor`.
        self.transcripts = transcripts  # For `reflect`.
        self.rule_format = rule_format  # For `export`.
        self.caveat = caveat  # A known limitation, which `doctor` reports.
