"""The dashboard's queries. They count, filter and search `issue_summaries`, which every write keeps up to date."""
