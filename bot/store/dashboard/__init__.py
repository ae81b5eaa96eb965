"""The dashboard's queries.

Counting, grouping and searching 100,000 issues in SQL takes time in step with their number, on every page. So each web
process keeps a `Ledger` of each repository, a few numbers for each issue, and brings it up to date by `issues.revision`
before every query. Only the rows that a page shows are read from the database.
"""
