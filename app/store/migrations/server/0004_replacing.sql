-- The id of the document whose place an upload takes.
ALTER TABLE server.uploads ADD replaces text;
