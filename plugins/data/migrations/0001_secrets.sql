CREATE SCHEMA IF NOT EXISTS data;

CREATE TABLE data.secrets (
    name text PRIMARY KEY,
    value text NOT NULL
);
