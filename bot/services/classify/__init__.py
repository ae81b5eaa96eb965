"""From a stored thread to its labels and matches, and the models and caches behind them."""
