-- Libraries and folders in SharePoint and OneDrive.
CREATE TABLE documents.sources (
    id         text PRIMARY KEY,
    url        text NOT NULL,
    drive      text NOT NULL,
    folder     text NOT NULL,
    readers    text[] NOT NULL,
    link       text,
    tried_at   timestamptz,
    synced_at  timestamptz,
    not_before timestamptz,
    error      text,
    removed    boolean NOT NULL DEFAULT false  -- until its documents are gone
);

-- The whole drive, since a folder can be moved in from anywhere in it.
CREATE TABLE documents.source_items (
    source  text REFERENCES documents.sources ON DELETE CASCADE,
    id      text,
    parent  text,
    name    text NOT NULL,
    size    bigint NOT NULL,
    version text,  -- NULL for a folder
    taken   text,
    problem text,
    readings int NOT NULL DEFAULT 0,  -- those that the death of a process cut short
    listed  boolean NOT NULL DEFAULT true,  -- false until a whole listing has come to it again
    PRIMARY KEY (source, id)
);
CREATE INDEX ON documents.source_items (source, parent);
