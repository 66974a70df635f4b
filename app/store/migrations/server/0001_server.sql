CREATE SCHEMA server;

-- Which Entra user an employee is, and the groups that Entra last reported.
CREATE TABLE server.identities (
    object_id text PRIMARY KEY,
    user_id text NOT NULL UNIQUE REFERENCES conserje.people ON DELETE CASCADE,
    group_ids text[] NOT NULL DEFAULT '{}',
    checked_at timestamptz NOT NULL DEFAULT 'epoch'
);

CREATE TABLE server.tokens (
    id text PRIMARY KEY,  -- a session cookie's hash, or the kind and the user
    kind text NOT NULL CHECK (kind IN ('session', 'bearer')),
    user_id text NOT NULL REFERENCES conserje.people ON DELETE CASCADE,
    sealed bytea NOT NULL,
    checked_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON server.tokens (user_id);

-- What was asked and how it ended. PgQueuer's tables, beside this one, only say who works on what.
CREATE TABLE server.jobs (
    id text PRIMARY KEY,
    position bigserial,
    conversation_id text NOT NULL,
    user_id text REFERENCES conserje.people ON DELETE CASCADE,  -- NULL until the channel knows
    ticket jsonb NOT NULL,
    work jsonb NOT NULL,
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed', 'stopped')),
    stopping boolean NOT NULL DEFAULT false,
    closed boolean NOT NULL DEFAULT false,  -- delivered, or given up on
    attempts integer NOT NULL DEFAULT 0,
    steps jsonb NOT NULL DEFAULT '[]',
    notes jsonb NOT NULL DEFAULT '{}',
    messages jsonb NOT NULL DEFAULT '[]',
    error jsonb,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON server.jobs (conversation_id, position);
CREATE INDEX ON server.jobs (position) WHERE NOT closed;
CREATE INDEX ON server.jobs (user_id);
CREATE INDEX ON server.jobs ((ticket ->> 'sender')) WHERE state = 'failed';

CREATE UNLOGGED TABLE server.rates (
    user_id text PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT now(),
    requests integer NOT NULL DEFAULT 1
);

CREATE TABLE server.spending (
    day date,
    user_id text,
    tokens bigint NOT NULL,
    PRIMARY KEY (day, user_id)
);

-- Counted apart from the runs, so that deleting a conversation gives no tokens back.
CREATE FUNCTION server.count_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO server.spending AS spent VALUES ((now() AT TIME ZONE 'UTC')::date, NEW.user_id, NEW.tokens - OLD.tokens)
    ON CONFLICT (day, user_id) DO UPDATE SET tokens = spent.tokens + excluded.tokens;
    RETURN NULL;
END $$;

CREATE TRIGGER count_tokens AFTER UPDATE OF tokens ON conserje.runs
    FOR EACH ROW WHEN (NEW.tokens > OLD.tokens) EXECUTE FUNCTION server.count_tokens();
