"""What the URL of a remote says."""

import re


def address(url: str) -> str:
    """A remote as `host/owner/name`, whichever protocol and credentials it is written with."""
    url = url.strip().replace("\\", "/")
    if "://" in url:
        url = url.partition("://")[2]
    authority, slash, path = url.partition("/")
    host, colon, after = authority.rpartition("@")[2].partition(":")
    is_port = after.isdigit() and slash
    if colon and not is_port:
        host = f"{host}/{after}"  # as in git@example.com:team/kb
    url = host + slash + path
    return url.rstrip("/.").removesuffix(".git").strip("/")  # `git clone .` leaves a dot


def site_of(url: str) -> str | None:
    """A remote's address on the web; None for one on this machine."""
    if url.startswith(("/", ".", "file:")) or ":" not in url:
        return None
    return f"https://{address(url)}"


def without_credentials(url: str) -> str:
    """A web URL that is fit to store."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
