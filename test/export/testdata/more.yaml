# Reports for the tests, on the example's source.
reports:
  # As many rows as sales_daily and orders have pairs, so a large export needs no large table.
  - code: PAIRS
    source: shop
    query: |
      SELECT s.id, s.day, s.region, s.category, s.revenue, o.id AS order_id, o.customer_id
      FROM sales_daily s CROSS JOIN orders o -- a trailing comment
    fields:
      - {name: id, type: integer}
      - {name: day, type: date}
      - {name: region}
      - {name: category}
      - {name: revenue, type: decimal, scale: 2}
      - {name: order, column: order_id, type: integer}
      - {name: customerId, column: customer_id, type: integer}
      - {name: email, lookup: customer}
    filters:
      - {name: id, type: list}
    lookups:
      - {name: customer, by: customerId, key: id, query: SELECT * FROM customers}

  - code: FAULTY
    source: shop
    query: SELECT id, region, region AS zone, customer_id FROM orders
    orderBy: [id]
    fields:
      - {name: id, type: integer}
      - {name: region, hidden: true}
      - {name: zone, type: integer, optional: true}
      - {name: customerId, column: customer_id, type: integer, optional: true}
      - {name: store, lookup: repeated, optional: true}
      - {name: name, lookup: partial, optional: true}
    lookups:
      - {name: repeated, by: region, key: region, query: SELECT * FROM sales_daily}
      - {name: partial, by: customerId, key: id, query: SELECT * FROM customers WHERE id % 2 = 0}
