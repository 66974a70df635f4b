-- Which edition of the readers made the text. An older one stays searchable until `documents reindex`.
ALTER TABLE documents.versions ADD edition int NOT NULL DEFAULT 1;
ALTER TABLE documents.passages ADD ocr boolean NOT NULL DEFAULT false;
