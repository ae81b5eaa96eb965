"""The SQL store. Each module holds plain functions that take a connection; `Database` runs them."""
