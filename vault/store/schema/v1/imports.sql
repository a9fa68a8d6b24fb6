-- An imported record says in its details where it came from (see sync/importers/daemon/offer.py).
-- So a second import finds it again on any device, and nothing is left over when it is forgotten.
CREATE INDEX records_by_import_slot ON records (
    json_extract(details, '$.import.series'),
    json_extract(details, '$.import.slot')
) WHERE origin = 'imported';
