"""crash-triage: a GitHub App that triages compiler crash reports."""
