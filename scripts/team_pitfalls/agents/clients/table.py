"""Every client, by the name that commands and hooks use for it."""

from team_pitfalls.agents.clients.client import Client
from team_pitfalls.agents.clients.loader import CLIENT_NAMES, load_client

CLIENTS: dict[str, Client] = {name: load_client(name) for name in CLIENT_NAMES}
