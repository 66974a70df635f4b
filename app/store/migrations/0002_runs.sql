CREATE TABLE conserje.conversations (
    id text PRIMARY KEY,
    user_id text NOT NULL,
    title text NOT NULL,
    state jsonb NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON conserje.conversations (user_id, updated_at);

CREATE TABLE conserje.runs (
    id text PRIMARY KEY,
    conversation_id text NOT NULL REFERENCES conserje.conversations ON DELETE CASCADE,
    user_id text NOT NULL,
    groups text[],  -- the caller's at the time, to notice a lost one
    question text NOT NULL,
    answer jsonb,
    rest jsonb,  -- tasks that wait for an approval
    tokens integer NOT NULL DEFAULT 0,
    rating smallint CHECK (rating IN (-1, 1)),
    comment text,
    asked_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON conserje.runs (conversation_id, asked_at);
CREATE INDEX ON conserje.runs (user_id, asked_at);
CREATE INDEX ON conserje.runs (asked_at);

CREATE TABLE conserje.entries (
    run_id text NOT NULL REFERENCES conserje.runs ON DELETE CASCADE,
    n integer NOT NULL,
    type text NOT NULL,
    version integer NOT NULL,
    author text NOT NULL,
    parents integer[] NOT NULL,
    tokens integer NOT NULL,
    at timestamptz NOT NULL,
    seconds double precision NOT NULL,
    payload jsonb,
    PRIMARY KEY (run_id, n)
);

CREATE TABLE conserje.proposals (
    id text PRIMARY KEY,
    user_id text NOT NULL,
    run_id text NOT NULL,
    conversation_id text,
    task_id text NOT NULL,
    specialist text NOT NULL,
    tool text NOT NULL,
    version text NOT NULL,
    arguments jsonb NOT NULL,
    origins jsonb NOT NULL,
    preview jsonb NOT NULL,
    editable text[] NOT NULL,
    language text NOT NULL,
    state text NOT NULL CHECK (
        state IN ('pending', 'executing', 'done', 'failed', 'unknown', 'rejected', 'expired', 'superseded')),
    notes jsonb NOT NULL DEFAULT '{}',
    receipt jsonb,
    problem text,
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON conserje.proposals (user_id) WHERE state IN ('pending', 'executing', 'unknown');
CREATE INDEX ON conserje.proposals (run_id);

CREATE TABLE conserje.switches (
    name text PRIMARY KEY,
    enabled boolean NOT NULL
);
INSERT INTO conserje.switches VALUES ('writes', true);

CREATE TABLE conserje.escalations (
    id text PRIMARY KEY,
    run_id text NOT NULL REFERENCES conserje.runs ON DELETE CASCADE,
    user_id text NOT NULL,
    to_group text NOT NULL,
    reason text NOT NULL,
    shared jsonb NOT NULL,
    replies jsonb NOT NULL DEFAULT '[]',
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'closed')),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (run_id, to_group, reason)
);

CREATE TABLE conserje.messages (
    id text PRIMARY KEY,
    user_id text NOT NULL,
    sender_id text NOT NULL,
    text text NOT NULL,
    choices jsonb NOT NULL,
    delivered boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON conserje.messages (user_id) WHERE NOT delivered;

CREATE TABLE conserje.memories (
    id text PRIMARY KEY,
    user_id text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('preference', 'episode')),
    specialist text,
    tool text,
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON conserje.memories (user_id, created_at);

-- Embeddings of the team file's example requests.
CREATE TABLE conserje.example_vectors (
    embedder text NOT NULL,
    text text NOT NULL,
    vector bytea NOT NULL,
    PRIMARY KEY (embedder, text)
);
