"""Calendar days in UTC, written as 2027-06-01, so that their texts compare as they do."""

import time


def get_today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def normalize_day(text: str) -> str:
    """Normalise the spelling of a day. Raises ValueError."""
    try:
        day = time.strptime(text.strip(), "%Y-%m-%d")
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a date; write it as {get_today()}") from None
    return f"{day.tm_year:04}-{day.tm_mon:02}-{day.tm_mday:02}"
