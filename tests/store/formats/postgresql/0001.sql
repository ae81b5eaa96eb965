-- The empty tables of format 0001, as that release made them.

CREATE TABLE counters (
    name TEXT NOT NULL,
    value BIGINT NOT NULL,
    PRIMARY KEY (name)
);

CREATE TABLE inbox (
    id BIGSERIAL NOT NULL,
    arrived_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    size BIGINT NOT NULL,
    tasks BYTEA NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE installations (
    id BIGINT NOT NULL,
    next_write_at TIMESTAMP WITHOUT TIME ZONE,
    hour_started_at TIMESTAMP WITHOUT TIME ZONE,
    writes_this_hour BIGINT NOT NULL,
    limited_until TIMESTAMP WITHOUT TIME ZONE,
    PRIMARY KEY (id)
);

CREATE TABLE jobs (
    id BIGSERIAL NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    lane TEXT NOT NULL,
    repository TEXT NOT NULL,
    payload TEXT NOT NULL,
    is_delivery BOOLEAN NOT NULL,
    priority BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    state TEXT NOT NULL,
    asked_again BOOLEAN NOT NULL,
    attempts BIGINT NOT NULL,
    strikes BIGINT NOT NULL,
    created_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    run_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    lease TEXT,
    error TEXT,
    PRIMARY KEY (id),
    UNIQUE (key)
);

CREATE INDEX jobs_by_repository ON jobs (state, priority, repository, turn);

CREATE INDEX jobs_by_time ON jobs (state, run_at);

CREATE INDEX jobs_in_order ON jobs (state, priority, turn, id);

CREATE UNIQUE INDEX jobs_one_running_in_a_lane ON jobs (lane) WHERE state = 'running';

CREATE TABLE quotas (
    installation_id BIGINT NOT NULL,
    resource TEXT NOT NULL,
    remaining BIGINT NOT NULL,
    total BIGINT NOT NULL,
    reset_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    PRIMARY KEY (installation_id, resource)
);

CREATE TABLE repositories (
    id BIGSERIAL NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    github_id BIGINT,
    installation_id BIGINT,
    private BOOLEAN NOT NULL,
    paused BOOLEAN NOT NULL,
    watch_from TIMESTAMP WITHOUT TIME ZONE,
    caught_up_at TIMESTAMP WITHOUT TIME ZONE,
    config TEXT,
    config_error TEXT,
    config_read_at TIMESTAMP WITHOUT TIME ZONE,
    labels_read_at TIMESTAMP WITHOUT TIME ZONE,
    label_map JSON NOT NULL,
    backfill_started_at TIMESTAMP WITHOUT TIME ZONE,
    backfill_since TIMESTAMP WITHOUT TIME ZONE,
    backfill_cursor TEXT,
    backfill_count BIGINT NOT NULL,
    backfill_total BIGINT NOT NULL,
    backfill_done BOOLEAN NOT NULL,
    lessons BIGINT NOT NULL,
    corrections BIGINT NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (folded_name),
    UNIQUE (github_id)
);

CREATE TABLE issues (
    id BIGSERIAL NOT NULL,
    repository_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    revision BIGINT NOT NULL,
    erased BOOLEAN NOT NULL,
    is_pull_request BOOLEAN NOT NULL,
    title TEXT NOT NULL,
    author TEXT,
    is_open BOOLEAN NOT NULL,
    created_at TIMESTAMP WITHOUT TIME ZONE,
    updated_at TIMESTAMP WITHOUT TIME ZONE,
    closed_at TIMESTAMP WITHOUT TIME ZONE,
    handled_through TIMESTAMP WITHOUT TIME ZONE,
    duplicate_of INTEGER,
    duplicate_pending BOOLEAN NOT NULL,
    rejected_matches JSON NOT NULL,
    corrected BOOLEAN NOT NULL,
    watched BOOLEAN NOT NULL,
    asked_in BIGINT,
    "off" BOOLEAN NOT NULL,
    comment_id BIGINT,
    comment_deleted BOOLEAN NOT NULL,
    reading_version BIGINT NOT NULL,
    kind TEXT,
    signature TEXT,
    message TEXT,
    culprit TEXT,
    running_pass TEXT,
    release TEXT,
    component TEXT,
    keywords TEXT,
    judged BOOLEAN NOT NULL,
    suggested_label TEXT,
    likely_duplicate_of INTEGER,
    PRIMARY KEY (id),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE,
    UNIQUE (repository_id, number),
    UNIQUE (revision)
);

CREATE INDEX issues_by_likely_original ON issues (repository_id, likely_duplicate_of);

CREATE INDEX issues_by_reading_version ON issues (reading_version);

CREATE INDEX issues_by_signature ON issues (repository_id, signature, number);

CREATE INDEX issues_to_judge ON issues (repository_id, judged, is_open);

CREATE TABLE models (
    repository_id BIGINT NOT NULL,
    trained_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    lessons BIGINT NOT NULL,
    corrections BIGINT NOT NULL,
    reading_version BIGINT NOT NULL,
    weights BYTEA,
    PRIMARY KEY (repository_id),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE TABLE tracker_labels (
    repository_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    github_id BIGINT,
    deleted BOOLEAN NOT NULL,
    created_by_bot BOOLEAN NOT NULL,
    renamed_to TEXT,
    PRIMARY KEY (repository_id, name),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE TABLE actions (
    id BIGSERIAL NOT NULL,
    repository_id BIGINT NOT NULL,
    issue_id BIGINT NOT NULL,
    at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    actor TEXT,
    shadow BOOLEAN NOT NULL,
    undo JSON,
    PRIMARY KEY (id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE,
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE INDEX actions_by_issue ON actions (issue_id, at);

CREATE INDEX actions_by_kind ON actions (repository_id, kind, at);

CREATE TABLE commands (
    issue_id BIGINT NOT NULL,
    comment_id BIGINT NOT NULL,
    digest TEXT NOT NULL,
    author TEXT NOT NULL,
    is_triager BOOLEAN NOT NULL,
    outcome TEXT NOT NULL,
    at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    PRIMARY KEY (issue_id, comment_id, digest),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);

CREATE INDEX commands_by_author ON commands (author, at);

CREATE TABLE issue_contents (
    issue_id BIGINT NOT NULL,
    reading TEXT NOT NULL,
    judgement TEXT,
    verification TEXT,
    thread TEXT NOT NULL,
    PRIMARY KEY (issue_id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);

CREATE TABLE issue_labels (
    issue_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    was_applied BOOLEAN NOT NULL,
    pending BOOLEAN NOT NULL,
    person_changes BIGINT NOT NULL,
    PRIMARY KEY (issue_id, name),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);

CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY);

INSERT INTO alembic_version VALUES ('0001');
