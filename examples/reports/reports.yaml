# Two reports on an invented shop. docs/exports.md describes every key.

sources:
  shop:
    sqlite: shop.db        # made by: go run ./examples/reports/seed
    mysqlDsnEnv: SHOP_DSN  # used instead, if it is set

reports:
  - code: SALES_DAILY
    title: Daily sales
    titleZh: 每日销售报表
    description: One row for each store, product category and day.
    source: shop
    timeZone: Asia/Shanghai
    query: SELECT * FROM sales_daily
    orderBy: [id]
    fields:
      - {name: id, type: integer, hidden: true}
      - {name: date, column: day, type: date, title: Date, titleZh: 日期, sortable: true}
      - {name: region, title: Region, titleZh: 区域, sortable: true}
      - {name: store, title: Store, titleZh: 门店, sortable: true}
      - {name: productCategory, column: category, title: Category, titleZh: 产品类别, sortable: true}
      - {name: orders, type: integer, title: Orders, titleZh: 订单数, sortable: true}
      - {name: revenue, type: decimal, scale: 2, title: Revenue, titleZh: 销售额, sortable: true}
    filters:
      - {name: dateRange, field: date, type: dateRange}
      - {name: region, type: enum, values: [华东, 华南, 华北, 华中, 西南]}
      - {name: store, type: list}
      - {name: productCategory, type: equals}

  - code: ORDERS
    title: Orders
    titleZh: 订单明细
    description: Each order with its customer, whose personal data is masked.
    source: shop
    timeZone: Asia/Shanghai
    query: SELECT * FROM orders
    orderBy: [id]
    fields:
      - {name: id, type: integer, title: Order, titleZh: 订单号, sortable: true}
      - {name: placedAt, column: placed_at, type: datetime, title: Placed at, titleZh: 下单时间, sortable: true}
      - {name: region, title: Region, titleZh: 区域}
      - name: status
        type: integer
        title: Status
        titleZh: 状态
        labels: {1: 待付款, 2: 已发货, 3: 已完成, 4: 已退款}
      - {name: amount, type: decimal, scale: 2, title: Amount, titleZh: 金额, sortable: true}
      - {name: gift, type: boolean, title: Gift, titleZh: 礼品}
      - {name: card, title: Card, titleZh: 卡号, mask: keepEnds, keepStart: 0, keepEnd: 4, sortable: true}
      - {name: customerId, column: customer_id, type: integer, title: Customer id, titleZh: 客户编号, optional: true}
      - {name: customer, lookup: customer, column: name, title: Customer, titleZh: 客户, mask: keepEnds}
      - {name: phone, lookup: customer, title: Phone, titleZh: 手机号, mask: phone}
      - {name: email, lookup: customer, title: Email, titleZh: 邮箱, mask: email}
      - {name: idNumber, lookup: customer, column: id_number, title: ID number, titleZh: 身份证号, mask: idNumber}
    filters:
      - {name: dateRange, field: placedAt, type: dateRange}
      - {name: region, type: list}
      - {name: status, type: enum}
      - {name: customerId, type: list}
      - {name: card, type: equals}
    lookups:
      - {name: customer, by: customerId, key: id, query: SELECT * FROM customers}
