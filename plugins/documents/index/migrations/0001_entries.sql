-- A managed server may refuse even CREATE EXTENSION IF NOT EXISTS to an ordinary role.
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'vector') THEN CREATE EXTENSION vector; END IF;
END $$;

-- `audience` holds each reader prefixed with the collection and the model, so one test applies all three.
CREATE TABLE documents.entries (
    version  text NOT NULL,
    number   int NOT NULL,
    size     int NOT NULL,
    audience text[] NOT NULL,
    words    tsvector NOT NULL,
    vector   halfvec NOT NULL,
    PRIMARY KEY (version, number)
) WITH (toast_tuple_target = 8160);
CREATE INDEX ON documents.entries USING gin (audience) WITH (gin_pending_list_limit = 256);
CREATE INDEX ON documents.entries USING gin (words) WITH (gin_pending_list_limit = 256);
