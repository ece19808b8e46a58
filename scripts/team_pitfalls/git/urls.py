"""What the URL of a remote says."""

import re
from typing import NamedTuple

# Hosts that serve SSH for a site of another name.
_WEB_HOST_BY_SSH_HOST = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE_SSH_HOSTS = "ssh.dev.azure.com", "vs-ssh.visualstudio.com"


class _Url(NamedTuple):
    scheme: str  # empty for a path on this machine
    host: str
    port: str
    path: str


def normalize_remote_url(url: str) -> str:
    """A remote as `host/owner/name`, whichever protocol and credentials it is written with."""
    _, host, _, path = _parse(url)
    return f"{host}/{path}".strip("/")


def to_web_url(url: str) -> str | None:
    """A remote's address on the web; None for one on this machine."""
    scheme, host, port, path = _parse(url)
    if scheme in ("", "file") or not host:
        return None
    if scheme in ("http", "https"):
        authority = f"{host}:{port}" if port else host
        return f"{scheme}://{authority}/{path}"
    if host.lower() in _AZURE_SSH_HOSTS and path.count("/") == 3:
        _, organisation, project, name = path.split("/")
        return f"https://dev.azure.com/{organisation}/{project}/_git/{name}"
    return f"https://{_WEB_HOST_BY_SSH_HOST.get(host.lower(), host)}/{path}"


def without_credentials(url: str) -> str:
    """A web URL without its user name and password, so that it is safe to store."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def _parse(url: str) -> _Url:
    url = url.strip().replace("\\", "/")
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme:
        authority, _, path = rest.partition("/")
        host, _, port = authority.rpartition("@")[2].partition(":")
    elif ":" in url.partition("/")[0]:  # git@example.com:team/kb
        authority, _, path = url.partition(":")
        host = authority.rpartition("@")[2]
        scheme, port = "ssh", ""
    else:
        scheme, host, port, path = "", "", "", url
    path = path.rstrip("/.").removesuffix(".git").strip("/")  # `git clone .` leaves a dot
    return _Url(scheme.lower(), host, port, path)
