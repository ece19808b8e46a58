"""Running inside agent clients and Git: adapters, decisions and install."""
