-- Two things that format 1 stored in a form of its own.

-- +goose Up
-- Its warnings are bare texts. Each becomes a message with no code, ahead of any that were added later.
UPDATE imports SET result = JSON_SET(result, '$.said', JSON_MERGE_PRESERVE(
  (SELECT CONCAT('[', GROUP_CONCAT(JSON_OBJECT('text', w.warning) ORDER BY w.n), ']')
   FROM JSON_TABLE(result, '$.warnings[*]' COLUMNS (n FOR ORDINALITY, warning MEDIUMTEXT CHARACTER SET utf8mb4 PATH '$')) w
   WHERE NOT JSON_CONTAINS(COALESCE(JSON_EXTRACT(result, '$.said'), '[]'), JSON_OBJECT('text', w.warning))),
  COALESCE(JSON_EXTRACT(result, '$.said'), '[]')))
WHERE JSON_EXTRACT(result, '$.warnings[0]') IS NOT NULL
  AND NOT JSON_CONTAINS(COALESCE(JSON_EXTRACT(result, '$.said[*].text'), '[]'), JSON_EXTRACT(result, '$.warnings[0]'));

-- Its completions had no bound. One that is over today's, and has not been sent yet, takes the reduced form.
UPDATE outbox SET payload = JSON_REPLACE(payload,
  '$.data.namespaces', JSON_ARRAY(), '$.data.errors', JSON_ARRAY(),
  '$.data.warnings', JSON_ARRAY(CONCAT(
    'this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/', CONVERT(ref USING utf8mb4))),
  '$.data.errorMessage', LEFT(JSON_UNQUOTE(JSON_EXTRACT(payload, '$.data.errorMessage')), 200),
  '$.data.reportCode', LEFT(JSON_UNQUOTE(JSON_EXTRACT(payload, '$.data.reportCode')), 255),
  '$.data.format', LEFT(JSON_UNQUOTE(JSON_EXTRACT(payload, '$.data.format')), 255))
WHERE OCTET_LENGTH(payload) > 524288 AND JSON_VALID(payload);

UPDATE callbacks SET payload = JSON_REPLACE(payload,
  '$.data.namespaces', JSON_ARRAY(), '$.data.errors', JSON_ARRAY(),
  '$.data.warnings', JSON_ARRAY(CONCAT(
    'this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/', CONVERT(ref USING utf8mb4))),
  '$.data.errorMessage', LEFT(JSON_UNQUOTE(JSON_EXTRACT(payload, '$.data.errorMessage')), 200),
  '$.data.reportCode', LEFT(JSON_UNQUOTE(JSON_EXTRACT(payload, '$.data.reportCode')), 255),
  '$.data.format', LEFT(JSON_UNQUOTE(JSON_EXTRACT(payload, '$.data.format')), 255))
WHERE OCTET_LENGTH(payload) > 524288 AND JSON_VALID(payload);
