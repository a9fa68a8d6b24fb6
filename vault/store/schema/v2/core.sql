-- Records are sealed with keys that a migration does not have. This asks the opened vault to bring
-- them up to date (vault/service/upkeep/upgrade.py).
INSERT OR REPLACE INTO meta SELECT 'record_upgrade_due', 'true' WHERE EXISTS (SELECT 1 FROM records);
