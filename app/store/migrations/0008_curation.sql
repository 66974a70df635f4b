-- A request for a person belongs to no run, and outlives its conversation.
ALTER TABLE conserje.escalations ALTER run_id DROP NOT NULL;

CREATE TABLE conserje.approved_answers (
    id text PRIMARY KEY,
    question text NOT NULL,
    answer text NOT NULL,
    readers text[] NOT NULL,
    owner text,  -- an address; NULL once that person is erased
    review_on date NOT NULL,
    cites jsonb NOT NULL,  -- each document as it was when the answer was last saved
    updated_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE conserje.messages ADD answer_id text REFERENCES conserje.approved_answers ON DELETE CASCADE;
CREATE INDEX ON conserje.messages (answer_id) WHERE answer_id IS NOT NULL;

-- A gap is the open questions that share a `gap`. It has no words of its own, so none outlives the run that held them.
CREATE TABLE conserje.questions (
    run_id text PRIMARY KEY REFERENCES conserje.runs ON DELETE CASCADE,
    text text NOT NULL,
    unanswered boolean NOT NULL,
    disliked boolean NOT NULL DEFAULT false,
    dropped boolean NOT NULL DEFAULT false,  -- it is private, or an operator has dismissed it
    answer_id text REFERENCES conserje.approved_answers ON DELETE SET NULL,
    open boolean GENERATED ALWAYS AS ((unanswered OR disliked) AND NOT dropped AND answer_id IS NULL) STORED,
    gap text,  -- NULL until it has been screened, had its names taken out, and been grouped
    embedder text,
    vector bytea
);
CREATE INDEX ON conserje.questions (gap) WHERE open;
CREATE INDEX ON conserje.questions (answer_id) WHERE answer_id IS NOT NULL;

-- So that usage is counted without opening each answer.
ALTER TABLE conserje.runs
    ADD status text GENERATED ALWAYS AS (answer ->> 'status') STORED,
    ADD specialists jsonb GENERATED ALWAYS AS (answer -> 'specialists') STORED,
    ADD seconds double precision GENERATED ALWAYS AS ((answer #>> '{usage,seconds}')::float8) STORED,
    ADD cost double precision GENERATED ALWAYS AS ((answer #>> '{usage,cost}')::float8) STORED;
