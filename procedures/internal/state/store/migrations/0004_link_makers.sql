-- +goose Up

-- The id of the account that made the pending link, so that the link can end
-- with that account's admin role. NULL where that is not known.
ALTER TABLE accounts ADD COLUMN link_by INTEGER;

-- Only the audit log knows who made the links that are pending now.
UPDATE accounts SET link_by = (
    SELECT CAST(account_id AS INTEGER) FROM audit
    WHERE procedure IN ('accounts.create', 'accounts.new_link') AND outcome = 'ok'
        AND accounts.name = entry ->> '$.input.name'
    ORDER BY audit.id DESC LIMIT 1
) WHERE link_hash IS NOT NULL;

UPDATE accounts SET link_by = 1 WHERE id = 1 AND link_hash IS NOT NULL;

UPDATE accounts SET link_hash = NULL
WHERE link_by IS NOT NULL AND link_by NOT IN (SELECT id FROM accounts WHERE role = 'admin');
