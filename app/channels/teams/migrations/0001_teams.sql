CREATE SCHEMA teams;

CREATE TABLE teams.accounts (
    user_id text PRIMARY KEY REFERENCES conserje.people ON DELETE CASCADE,
    object_id text NOT NULL,
    teams_id text NOT NULL,
    service_url text NOT NULL,
    chat text,  -- the private chat, where it is known
    thread text,  -- the conversation that the private chat continues; NULL: its first
    epoch integer NOT NULL DEFAULT 0,  -- part of each group thread's name, so that raising it starts them afresh
    seen_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON teams.accounts (object_id);

-- Feedback names a message, not a run.
CREATE TABLE teams.answers (
    user_id text NOT NULL REFERENCES conserje.people ON DELETE CASCADE,
    chat text NOT NULL,
    activity_id text NOT NULL,
    run_id text NOT NULL REFERENCES conserje.runs ON DELETE CASCADE,
    PRIMARY KEY (user_id, chat, activity_id)
);
CREATE INDEX ON teams.answers (run_id);

CREATE TABLE teams.cards (
    user_id text NOT NULL REFERENCES conserje.people ON DELETE CASCADE,
    service_url text NOT NULL,
    chat text NOT NULL,
    activity_id text NOT NULL,
    proposal_id text NOT NULL REFERENCES conserje.proposals ON DELETE CASCADE,
    shown text NOT NULL,  -- the id and the state of the proposal as last drawn
    live boolean NOT NULL DEFAULT true,  -- it may need drawing again
    PRIMARY KEY (user_id, chat, activity_id)
);
CREATE INDEX ON teams.cards (proposal_id);
CREATE INDEX ON teams.cards (user_id) WHERE live;

CREATE TABLE teams.news (
    message_id text PRIMARY KEY REFERENCES conserje.messages ON DELETE CASCADE
);

-- Digests of the activities that were handled without a job, to know a redelivery.
CREATE TABLE teams.handled (
    digest bytea PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON teams.handled (at);
