-- Two things that format 1 stored in a form of its own.

-- +goose Up
-- Its warnings are bare texts. Each becomes a message with no code, ahead of any that were added later.
UPDATE imports SET result = JSON_SET(result, '$.said', JSON((
  SELECT JSON_GROUP_ARRAY(JSON(message) ORDER BY later, n) FROM (
    SELECT 0 later, w.key n, JSON_OBJECT('text', w.value) message FROM JSON_EACH(result, '$.warnings') w
    WHERE w.value NOT IN (SELECT s.value ->> 'text' FROM JSON_EACH(result, '$.said') s)
    UNION ALL SELECT 1, s.key, s.value FROM JSON_EACH(result, '$.said') s))))
WHERE result ->> '$.warnings[0]' IS NOT NULL
  AND result ->> '$.warnings[0]' NOT IN (SELECT s.value ->> 'text' FROM JSON_EACH(result, '$.said') s);

-- Its completions had no bound. One that is over today's, and has not been sent yet, takes the reduced form.
UPDATE outbox SET payload = JSON_REPLACE(payload,
  '$.data.namespaces', JSON_ARRAY(), '$.data.errors', JSON_ARRAY(),
  '$.data.warnings', JSON_ARRAY(CONCAT(
    'this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/', ref)),
  '$.data.errorMessage', SUBSTR(JSON_EXTRACT(payload, '$.data.errorMessage'), 1, 200),
  '$.data.reportCode', SUBSTR(JSON_EXTRACT(payload, '$.data.reportCode'), 1, 255),
  '$.data.format', SUBSTR(JSON_EXTRACT(payload, '$.data.format'), 1, 255))
WHERE OCTET_LENGTH(payload) > 524288 AND JSON_VALID(payload);

UPDATE callbacks SET payload = JSON_REPLACE(payload,
  '$.data.namespaces', JSON_ARRAY(), '$.data.errors', JSON_ARRAY(),
  '$.data.warnings', JSON_ARRAY(CONCAT(
    'this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/', ref)),
  '$.data.errorMessage', SUBSTR(JSON_EXTRACT(payload, '$.data.errorMessage'), 1, 200),
  '$.data.reportCode', SUBSTR(JSON_EXTRACT(payload, '$.data.reportCode'), 1, 255),
  '$.data.format', SUBSTR(JSON_EXTRACT(payload, '$.data.format'), 1, 255))
WHERE OCTET_LENGTH(payload) > 524288 AND JSON_VALID(payload);
