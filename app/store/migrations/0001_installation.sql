CREATE TABLE conserje.setup (
    step text PRIMARY KEY,
    done_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE conserje.people (
    id text PRIMARY KEY,
    email text NOT NULL UNIQUE CHECK (email = lower(email)),
    name text NOT NULL,
    groups text[],  -- NULL: not known
    timezone text NOT NULL,
    office text NOT NULL,
    language text NOT NULL,
    active boolean NOT NULL DEFAULT true
);
