"""The first format. No database is older, and a new one is made from `schema.py`, so there is nothing to do."""

revision = "0001"
down_revision = None
