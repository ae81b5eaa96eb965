release: crash-triage db migrate
web: HOST=0.0.0.0 crash-triage serve
worker: crash-triage worker
