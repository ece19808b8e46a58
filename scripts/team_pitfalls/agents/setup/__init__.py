"""Setting up: init, install and doctor."""
