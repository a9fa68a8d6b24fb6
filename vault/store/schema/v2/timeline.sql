-- For the timeline and a briefing's history. vault/store/timeline.py repeats these conditions word
-- for word, or SQLite would not use the indexes.
CREATE INDEX records_talk ON records (occurred_at) WHERE kind IN ('turn', 'summary');
CREATE INDEX records_talk_by_project ON records (project, occurred_at)
    WHERE kind IN ('turn', 'summary');
CREATE INDEX records_news ON records (occurred_at, project)
    WHERE kind NOT IN ('turn', 'summary', 'scratch');
CREATE INDEX records_ended ON records (ended_at, project) WHERE ended_at IS NOT NULL;
CREATE INDEX records_lessons ON records (project) WHERE kind = 'lesson';
