-- Keyed digests of the secret and private words in a conversation's prompts, to mask them in replies.
-- A digest has 24 bits: enough to know a word again, and too few to confirm a guess at a password.
CREATE TABLE private_words (
    conversation BLOB NOT NULL,  -- a keyed digest of the agent's name and the conversation's id
    digest BLOB NOT NULL,
    is_lasting INTEGER NOT NULL,
    noted_at INTEGER NOT NULL,
    PRIMARY KEY (conversation, digest)
) WITHOUT ROWID;
