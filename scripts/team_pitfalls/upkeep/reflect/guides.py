"""Reading documents, with all that they import."""

from collections.abc import Iterator
from pathlib import Path

from team_pitfalls.base import text
from team_pitfalls.base.refusal import Refusal
from team_pitfalls.knowledge.layers.scope import Scope
from team_pitfalls.upkeep.reflect.candidate import Candidate, Tell
from team_pitfalls.upkeep.reflect.documents import split_into_passages
from team_pitfalls.upkeep.reflect.links import list_imports, list_links
from team_pitfalls.upkeep.reflect.rule_files import (
    is_a_rule_file,
    is_loaded_by_a_client,
    parse_rule_file_globs,
)

_NAMES_WITHOUT_RULES = "readme", "changelog", "license"


class Guides:
    """Follows the imports and links of rule files, so that no document is read twice."""

    def __init__(self, scope: Scope, files: list[Path], tell: Tell) -> None:
        self._scope = scope
        self._tell = tell
        self._read_files = {file.resolve() for file in files}
        self._linked: dict[Path, None] = {}

    @property
    def only_linked(self) -> list[str]:
        """The documents that were not read, and may hold rules."""
        unread = [file for file in self._linked if file.resolve() not in self._read_files]
        wanted = [file for file in unread if not file.name.lower().startswith(_NAMES_WITHOUT_RULES)]
        return list(dict.fromkeys(map(self._scope.relative, wanted)))

    def read_imports(self, file: Path, content: str) -> Iterator[Candidate]:
        """Yield passages of all that a rule file imports. They inherit the rule file's paths."""
        name = self._scope.relative(file)
        if not is_a_rule_file(name):
            return
        paths, is_loaded = parse_rule_file_globs(name, content), is_loaded_by_a_client(name)
        root = self._scope.project or self._scope.cwd
        if name.startswith("/"):  # The file is outside the project.
            root = file.parent
        queue = [file.absolute()]
        for importer in queue:  # The loop also visits the files that it appends.
            self._linked |= dict.fromkeys(list_links(importer, root))
            for imported in list_imports(importer, root):
                if imported.resolve() not in self._read_files:
                    self._read_files.add(imported.resolve())
                    queue.append(imported)
        for imported in queue[1:]:
            try:
                source = self._scope.relative(imported)
                for passage in split_into_passages(source, text.read(imported)):
                    yield passage._replace(paths=passage.paths or paths, is_loaded=is_loaded)
            except Refusal as refusal:
                self._tell(f"Skipped {refusal}")
