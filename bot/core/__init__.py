"""The pure core: text in, frozen values out. No network, database, clock or environment."""
