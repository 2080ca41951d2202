snapshots:
  - name: orders_by_time
    description: Each state of each order
    relation: source('raw', 'orders')
    config: {schema: history, unique_key: id, strategy: timestamp, updated_at: updated_at, hard_deletes: invalidate}
  - name: orders_by_check
    relation: ref('stg_orders')
    config: {schema: history, unique_key: [id, product], strategy: check, check_cols: all, hard_deletes: new_record}
