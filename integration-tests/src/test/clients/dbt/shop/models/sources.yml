sources:
  - name: raw
    tables:
      - name: orders
        config:
          loaded_at_field: updated_at
          freshness: {warn_after: {count: 1, period: day}}
        columns:
          - name: id
            data_tests: [unique, not_null]
