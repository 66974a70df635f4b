CREATE SCHEMA hr;

CREATE TABLE hr.staff (
    email text PRIMARY KEY,
    name text NOT NULL,
    given_name text NOT NULL,  -- without case or accents, for finding people
    manager text REFERENCES hr.staff ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED,
    region text NOT NULL,      -- whose public holidays apply: ES-MD, MX
    active boolean NOT NULL DEFAULT true,
    CHECK (manager <> email)
);
CREATE INDEX ON hr.staff (manager);
CREATE INDEX ON hr.staff (given_name);

CREATE TABLE hr.balances (
    email text REFERENCES hr.staff ON DELETE CASCADE,
    year int,
    entitled numeric(5, 2) NOT NULL CHECK (entitled >= 0),
    carried_over numeric(5, 2) NOT NULL DEFAULT 0 CHECK (carried_over >= 0),
    taken_elsewhere numeric(5, 2) NOT NULL DEFAULT 0 CHECK (taken_elsewhere >= 0),
    PRIMARY KEY (email, year)
);

CREATE TABLE hr.requests (
    id int GENERATED ALWAYS AS IDENTITY (START 8001) PRIMARY KEY,
    email text NOT NULL REFERENCES hr.staff ON DELETE CASCADE,
    first_day date NOT NULL,
    last_day date NOT NULL CHECK (last_day >= first_day),
    half text CHECK (half IN ('morning', 'afternoon')),
    state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'approved', 'rejected', 'cancelled')),
    note text NOT NULL DEFAULT '',
    comment text NOT NULL DEFAULT '',
    decided_by text REFERENCES hr.staff ON DELETE SET NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz
);
CREATE INDEX ON hr.requests (email, last_day);

-- Fixed when a request is made, so that a later change of calendar moves no balance.
CREATE TABLE hr.charges (
    request int REFERENCES hr.requests ON DELETE CASCADE,
    year int,
    days numeric(5, 2) NOT NULL CHECK (days > 0),
    PRIMARY KEY (request, year)
);

CREATE TABLE hr.writes (
    actor text REFERENCES hr.staff ON DELETE CASCADE,
    key text,
    digest text NOT NULL,
    request int NOT NULL REFERENCES hr.requests ON DELETE CASCADE,
    PRIMARY KEY (actor, key)
);
CREATE INDEX ON hr.writes (request);
