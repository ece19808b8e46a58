"""Text as the words that ranking compares, in English and in scripts without spaces."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing

from team_pitfalls.base.text import one_line
from team_pitfalls.lessons.lesson import FIELDS, Lesson

TOKENIZER = "porter unicode61"
_STOP = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could d did do does doesn don down each else even every for from had has have he her here
    his how i if in into is isn it its just let like ll m may me might more most much must my no nor
    not now of off on once one only onto or other our out over own per please re s same she should
    so some still such t than that the their them then there these they this those through to too
    under until up us ve very via want was we were what when where whether which while who why will
    with without would yet you your
    一下 一个 一些 为什 什么 他们 但是 你们 可以 因为 如果 怎么 我们 所以 这个 这些 那个 那些 帮我
    给我 时候 是否 没有 已经 还是 或者 以及 然后 就是 不是 不要 需要 应该 进行 现在 里面
    """.split()  # noqa: SIM905
)
_PARTICLES = "的了吗呢吧啊把和与及"
# Stems that any request may have, whatever it is about.
_VAGUE = frozenset(
    """add alwai back chang check code creat file find fix get give go help implement keep look make
    need never new next put run see set show start take thing time try two updat us user wai work
    write ahead continu cool done fine good great lgtm nice ok okai proce right sound sure thank
    wait yeah yep ye 好的 继续 谢谢 这样 没问 代码 文件 问题 功能 使用 修改 添加 用户 项目 实现
    新增 必须
    """.split()  # noqa: SIM905
)
_VAGUE_CHARACTERS = "一个这那给是在都就要我你"


def searchable(lesson: Lesson) -> list[list[str]]:
    """A lesson's rows in the index: one for all of its own words, and one for each phrase."""
    columns = {"labels": [lesson.key], "rule": [], "why": [], "phrase": []}
    for field in FIELDS:
        if field.ranking and (value := getattr(lesson, field.name)):
            columns[field.ranking] += value if field.many else [value]
    phrases = [["", "", "", phrase] for phrase in columns.pop("phrase")]
    return [[*(" ".join(texts) for texts in columns.values()), ""], *phrases]


def index_text(text: str) -> str:
    """Text as FTS5 should see it."""
    return " ".join(words(text)) if text else ""


def words(text: str) -> list[str]:
    """Lower-case words, with identifiers also in parts, and CJK as pairs of characters.

    "Retry by eventId 数据库" gives: retry, eventid, event, 数据, 据库.
    """
    found: list[str] = []
    for latin, other in re.findall(r"([0-9A-Za-z\xc0-\u0fff]+)|([^\W\0-\u0fff]+)", fold(text)):
        if latin:
            found.append(latin.lower())
            if not latin[1:].islower() and not latin.isupper():
                found += _camel_case_parts(latin)
        elif is_unspaced(other[0]):
            found += _pairs(other)
        else:
            found.append(other.lower())
    return [word for word in found if word not in _STOP]


def stems(texts: Iterable[str]) -> list[set[str]]:
    """Each text's words as the index holds them. SQLite has the stemmer, so it is asked."""
    rows = list(enumerate(map(index_text, texts)))
    found: list[set[str]] = [set() for _ in rows]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE uses USING fts5vocab(texts, instance)")
        db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        for at, stem in db.execute("SELECT doc, term FROM uses"):
            found[at].add(stem)
    return found


def substance(stem: str) -> float:
    """How much a stem says about a topic, whatever the knowledge base holds. A word is 1."""
    if is_unspaced(stem[0]):
        if stem in _VAGUE or any(character in _VAGUE_CHARACTERS for character in stem):
            return 0.2
        return 0.7  # pairs overlap, and many straddle two words
    is_small_number = stem.isdigit() and len(stem) < 3
    if stem in _VAGUE or len(stem) == 1 or is_small_number:
        return 0.3
    return 1


def is_vague(stem: str) -> bool:
    """Whether a stem says nothing of a topic."""
    return substance(stem) < 0.5


def mentioned(text: str, terms: Iterable[str]) -> set[str]:
    """The terms that a text has in it as words, in the singular or plural."""
    text = _plain(text)
    return {term for term in terms if _has_word(text, _plain(term))}


def fold(text: str) -> str:
    """Full-width and composed forms as their plain equivalents."""
    return unicodedata.normalize("NFKC", text)


def is_unspaced(character: str) -> bool:
    """Whether a character is Chinese, Japanese or Korean."""
    return character >= "\u2e80"


def _plain(text: str) -> str:
    return one_line(fold(text).lower())


def _has_word(text: str, term: str) -> bool:
    if term not in text:
        return False
    # Only where the term starts or ends in a Latin letter must a word start or end there.
    letter = "[a-z0-9]"
    pattern = re.escape(term)
    if re.match(letter, term):
        pattern = f"(?<!{letter}){pattern}"
    if re.match(letter, term[-1:]):
        pattern = f"{pattern}(?:e?s)?(?!{letter})"
    return re.search(pattern, text) is not None


def _camel_case_parts(word: str) -> list[str]:
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", word)
    return [part.lower() for part in parts if len(part) > 2 and part != word]


def _pairs(run: str) -> list[str]:
    pairs = (run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    return [pair for pair in pairs if pair[0] not in _PARTICLES and pair[-1] not in _PARTICLES]
