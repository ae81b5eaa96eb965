"""The HTTP server: webhook, health, set-up and dashboard."""
