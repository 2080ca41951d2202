seeds:
  - name: customers
    description: Who buys
    columns:
      - {name: id, description: The key, data_tests: [unique, not_null]}
models:
  - name: stg_orders
    description: "Orders, as they're \"loaded\"; 100% of them.\nA second line with $$ and é."
    config: {event_time: placed_at}
    columns:
      - name: status
        description: Where the order is
        data_tests:
          - accepted_values:
              arguments: {values: [placed, shipped]}
              config: {severity: warn, store_failures: true}
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: ref('customers'), field: id}
  - name: customer_totals
    description: One row for a customer
    columns:
      - {name: Mean Order, quote: true, description: NULL with no orders}
  - name: product_sales
    description: Units by product
    columns:
      - {name: sold, description: Units}
  - name: merged
    description: The latest of each order
    columns:
      - {name: id, description: The order, data_tests: [unique]}
  - name: contracted
    description: A table with a contract
    config:
      contract: {enforced: true}
    columns:
      - {name: id, data_type: int, description: The key, constraints: [{type: primary_key}]}
      - {name: name, data_type: varchar(40), constraints: [{type: not_null}, {type: unique}]}
      - {name: spent, data_type: "numeric(12,2)", constraints: [{type: check, expression: spent >= 0}]}
unit_tests:
  - name: a_customer_has_a_key
    model: stg_customers
    given:
      - input: ref('customers')
        rows: [{id: 1, name: a, joined: 2020-01-01}]
    expect:
      rows: [{id: 1, name_key: 0cc175b9c0f1b6a831c399e269772661}]
