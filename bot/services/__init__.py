"""What the bot does, built from the core and the adapters."""
