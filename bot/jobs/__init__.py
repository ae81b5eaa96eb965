"""The job loop, and which service does each kind of job."""
