ALTER TABLE office.messages
    ADD COLUMN bcc text[] NOT NULL DEFAULT '{}',
    ADD COLUMN attachments jsonb NOT NULL DEFAULT '[]',
    DROP CONSTRAINT messages_folder_check,
    ADD CHECK (folder IN ('inbox', 'sent', 'drafts'));

-- Until now only the sample had series, whose occurrences share an organiser and a subject.
ALTER TABLE office.events ADD COLUMN series text;
UPDATE office.events SET series = 'series-' || md5(organizer || subject) WHERE recurring;
CREATE INDEX ON office.events (series);

-- An answer to an occurrence comes before one to its series.
CREATE TABLE office.responses (
    email text NOT NULL,
    event text NOT NULL,  -- or a series
    response text NOT NULL CHECK (response IN ('accept', 'tentative', 'decline')),
    PRIMARY KEY (email, event)
);

CREATE TABLE office.replies (
    email text PRIMARY KEY,
    message text NOT NULL,
    outside_message text NOT NULL,
    starts timestamptz,
    ends timestamptz
);
