CREATE SCHEMA documents;

-- One row per stored version. A replaced version stays, with no key, until the index has dropped its entries.
CREATE TABLE documents.versions (
    version    text PRIMARY KEY,
    collection text NOT NULL,
    key        text,
    id         text NOT NULL,
    source     text NOT NULL,
    title      text NOT NULL,
    dated      date,
    readers    text[] NOT NULL,
    digest     text NOT NULL,
    recipe     text NOT NULL,
    passages   int NOT NULL,
    original   bytea,
    stored_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (collection, key)
);
CREATE INDEX ON documents.versions (id);
CREATE INDEX ON documents.versions (collection, recipe);

CREATE TABLE documents.passages (
    version text NOT NULL REFERENCES documents.versions ON DELETE CASCADE,
    number  int NOT NULL,
    page    int,
    section text NOT NULL,
    text    text NOT NULL,
    spans   int[] NOT NULL,
    terms   text NOT NULL,
    vectors bytea NOT NULL,
    PRIMARY KEY (version, number)
);
ALTER TABLE documents.passages ALTER vectors SET STORAGE EXTERNAL;

-- How many passages hold each term. The empty term counts them all.
CREATE TABLE documents.frequencies (
    collection text,
    term       text COLLATE "C",
    passages   int NOT NULL,
    PRIMARY KEY (collection, term)
);
