"""The baseline for `search`: SQLite's own BM25, over the same words."""

import sqlite3

from team_pitfalls.store.words import TOKENIZER, prepare_index_text, words


def plain_bm25(lessons):
    db = sqlite3.connect(":memory:")
    db.execute(f"CREATE VIRTUAL TABLE t USING fts5(key UNINDEXED, text, tokenize='{TOKENIZER}')")
    for lesson in lessons:
        text = prepare_index_text(f"{lesson.key} {lesson.rule} {lesson.why or ''}")
        db.execute("INSERT INTO t VALUES (?, ?)", [lesson.key, text])

    def search(task):
        query = " OR ".join(f'"{word}"' for word in set(words(task["task"])))
        return [key for (key,) in db.execute("SELECT key FROM t(?) ORDER BY rank LIMIT 5", [query])]

    return search
