CREATE SCHEMA office;

CREATE TABLE office.directory (
    email text PRIMARY KEY,
    name text NOT NULL,
    words text[] NOT NULL,  -- of the name, without case or accents
    department text NOT NULL,
    office text NOT NULL,
    timezone text NOT NULL,
    manager text,
    room boolean NOT NULL
);
CREATE INDEX ON office.directory USING gin (words);

CREATE TABLE office.messages (
    owner text NOT NULL,
    folder text NOT NULL CHECK (folder IN ('inbox', 'sent')),
    id text NOT NULL,  -- of a mail that Conserje sent, the proposal's
    sender text NOT NULL,
    sender_name text NOT NULL,
    "to" text[] NOT NULL,
    cc text[] NOT NULL,
    subject text NOT NULL,
    body text NOT NULL,
    folded text NOT NULL,  -- what a search reads
    at timestamptz NOT NULL,
    unread boolean NOT NULL,
    PRIMARY KEY (owner, id, folder)
);
CREATE INDEX ON office.messages (owner, folder, at DESC);

-- One row for each occurrence, shared by everyone who takes part.
CREATE TABLE office.events (
    id text PRIMARY KEY,
    organizer text NOT NULL,
    attendees text[] NOT NULL,
    room text,
    subject text NOT NULL,
    body text NOT NULL,
    starts timestamptz NOT NULL,
    ends timestamptz NOT NULL CHECK (ends > starts),
    all_day boolean NOT NULL,
    recurring boolean NOT NULL,
    cancelled boolean NOT NULL DEFAULT false,
    calendars text[] NOT NULL GENERATED ALWAYS AS (array_append(array_append(attendees, organizer), room)) STORED
);
CREATE INDEX ON office.events USING gin (calendars);
