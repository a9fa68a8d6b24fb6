-- Each new turn is compared with the sensitive ones before it.
CREATE INDEX records_sensitive ON records (source, conversation) WHERE sensitivity = 'sensitive';
