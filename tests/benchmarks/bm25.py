"""The baseline for `search`: SQLite's own BM25, over the same words."""

import sqlite3

from team_pitfalls.knowledge.layers.words import TOKENIZER, prepare_index_text, split_words


class PlainBm25:
    def __init__(self, lessons):
        self.db = sqlite3.connect(":memory:")
        columns = f"key UNINDEXED, text, tokenize='{TOKENIZER}'"
        self.db.execute(f"CREATE VIRTUAL TABLE lessons USING fts5({columns})")
        for lesson in lessons:
            text = prepare_index_text(f"{lesson.key} {lesson.rule} {lesson.why or ''}")
            self.db.execute("INSERT INTO lessons VALUES (?, ?)", [lesson.key, text])

    def search(self, text):
        """The keys of the five best matches."""
        query = " OR ".join(f'"{word}"' for word in set(split_words(text)))
        rows = self.db.execute("SELECT key FROM lessons(?) ORDER BY rank LIMIT 5", [query])
        return [key for (key,) in rows]
