-- Documents that were accepted, and how their ingest ended. They have a queue of their own, so no question waits in it.
CREATE TABLE server.uploads (
    id text PRIMARY KEY,
    position bigserial,
    user_id text NOT NULL REFERENCES conserje.people ON DELETE CASCADE,
    name text NOT NULL,
    readers text[],
    data bytea,  -- NULL once it has ended
    state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed')),
    attempts integer NOT NULL DEFAULT 0,
    progress double precision NOT NULL DEFAULT 0,
    summary jsonb,
    error jsonb,
    created_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE server.uploads ALTER data SET STORAGE EXTERNAL;
CREATE INDEX ON server.uploads (position) WHERE data IS NOT NULL;
