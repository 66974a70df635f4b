ALTER TABLE documents.versions ADD warnings text[] NOT NULL DEFAULT '{}';
