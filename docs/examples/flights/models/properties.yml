sources:
  - name: raw
    tables:
      - name: flights
      - name: airlines

models:
  - name: departures
    columns:
      - name: airline
        data_tests: [not_null]
  - name: daily_delays
    description: Flights by day and airport. A late one left more than 15 minutes after its time.
    config:
      persist_docs: {relation: true}
